// What every page has. Each part listens on the document, so it also serves what a live page brings in later.

import { startEditors } from "./shell/editor.ts";
import { startForms } from "./shell/forms.ts";
import { follow } from "./shell/live.ts";
import { startTimes } from "./shell/times.ts";

startForms();
startTimes();
startEditors();
follow();
