// The form that runs a macro: once, over a file, or over its own rows.
import { count, make } from "../dom";
import type { Fault } from "../protocol";
import { type DataFile, type Fit, frontTab, MAX_FILE_BYTES, type Macro, type Opened, rote } from "./api";
import { Controls, field, note, option, row } from "./controls";
import { followRun } from "./runs";

/** Fits a variable whose value should not stand on the screen. internal/jobs/preview.go has the same. */
const SECRET_NAME = /passw|secret|token|\bpin\b/i;

async function base64Of(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES) {
    const limit = `${MAX_FILE_BYTES >> 20} MiB`;
    throw new Error(
      `cannot use "${file.name}": the side panel takes ${limit} at most. Run it with \`rote run --data\``,
    );
  }
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`cannot read "${file.name}"; it may have changed, so choose it again`));
    reader.readAsDataURL(new Blob([file]));
  });
  return String(reader.result).split(",")[1] ?? "";
}

function fitView(name: string, { rows, columns = [], notes = [] }: Fit): (HTMLElement | string)[] {
  const pairs = columns.flatMap(({ name, first }) => [make("dt", {}, name), make("dd", {}, first)]);
  const lead = make("p", {}, make("b", {}, name), ` has ${count(rows, "row")}.`, pairs.length > 0 && " The first is:");
  return [lead, make("dl", {}, ...pairs), ...notes.map(note)];
}

/** What is run is what was read and shown, even if the file has changed since. */
function fileView(id: string, controls: Controls, changed: () => void) {
  const chooser = make("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx,.xlsm,.json,.jsonl,.ndjson" });
  const [sheet, encoding, delimiter] = [make("input"), make("input"), make("input")];
  const headerRow = make("input", { type: "number", min: "1", max: "1000000" });
  encoding.placeholder = "windows-1252";
  const settings = Object.entries({ Sheet: sheet, Encoding: encoding, Delimiter: delimiter, "Header row": headerRow });
  const grid = make("div", { className: "pairs" }, ...settings.map(([words, input]) => field(words, input)));
  const details = make("details", {}, make("summary", {}, "How to read it"), grid);
  const preview = make("div", { className: "stack", role: "status" });
  const view = {
    root: make("div", { className: "stack" }, field("CSV, Excel or JSON file", chooser), preview, details),
    checked: undefined as { file: DataFile; rows: number } | undefined,
  };
  let chosen: { name: string; data: Promise<string> } | undefined;
  let latest = 0;

  async function inspect(): Promise<void> {
    const asked = ++latest;
    view.checked = undefined;
    controls.complain();
    preview.replaceChildren(chosen ? "Reading…" : "");
    changed();
    if (!chosen) return;
    try {
      const options = { sheet: sheet.value, encoding: encoding.value, delimiter: delimiter.value };
      const file = { name: chosen.name, data: await chosen.data, ...options, headerRow: Math.trunc(+headerRow.value) };
      const fit = await rote("inspect", { id, file });
      if (asked !== latest) return;
      view.checked = { file, rows: fit.rows };
      preview.replaceChildren(...fitView(file.name, fit));
    } catch (error) {
      if (asked !== latest) return;
      preview.replaceChildren();
      controls.complain(error);
      details.open ||= settings.some(([words]) => controls.problem.textContent?.includes(`"${words}"`));
    }
    changed();
  }

  const choose = (): void => {
    const file = chooser.files?.[0];
    chosen = file && { name: file.name, data: base64Of(file) };
    void inspect();
  };
  // Choosing the same file again, once it has been put right, is no change to Chrome.
  chooser.addEventListener("click", () => {
    chooser.value = "";
    choose();
  });
  chooser.addEventListener("change", choose);
  grid.addEventListener("change", inspect);
  return view;
}

function valuesView({ inputs }: Opened) {
  const fields = inputs.flatMap(({ name, default: value = "" }) => {
    // A list or an object cannot be typed, and keeps its value. So does a default that is left as it is.
    if (typeof value === "object") return [];
    const type = SECRET_NAME.test(name) ? "password" : "text";
    return [{ name, input: make("input", { type, defaultValue: String(value), autocomplete: "off" }) }];
  });
  const isGiven = ({ name, input }: (typeof fields)[number]) =>
    input.value !== input.defaultValue || inputs.some((each) => each.name === name && each.default === undefined);
  return {
    root: make("div", { className: "stack" }, ...fields.map(({ name, input }) => field(name, input))),
    read: () => Object.fromEntries(fields.filter(isGiven).map(({ name, input }) => [name, input.value])),
  };
}

export function runForm(macro: Macro, opened: Opened, started: () => void): HTMLElement {
  const { id, dataRows, dataFile } = macro;
  const controls = new Controls();
  const radio = () => make("input", { type: "radio", name: `mode ${id}`, onchange: switched });
  const [once, overFile, overOwn] = [radio(), radio(), radio()];
  const values = valuesView(opened);
  const file = fileView(id, controls, update);
  const hasOwn = dataRows > 0 || Boolean(dataFile);
  const ownWords = dataFile ? `Over its own file, ${dataFile}` : `Over its own ${count(dataRows, "row")}`;

  async function start(isDry: boolean, anew = false): Promise<void> {
    const data = overFile.checked ? { file: file.checked?.file } : once.checked ? { values: values.read() } : {};
    try {
      followRun(await rote("start", { id, tab: await frontTab(), isDry, anew, ...data }));
    } catch (error) {
      insist.hidden = (error as Fault).code !== "WOULD_REPEAT";
      throw error;
    }
    started();
  }
  const run = controls.button("Run", "", () => start(false));
  const dry = controls.button("Dry run", "plain", () => start(true));
  dry.title = "Fill in the first row, and stop before it would be sent";
  const insist = controls.button("Send every row again", "danger", () => start(false, true));

  function switched(): void {
    controls.complain();
    update();
  }

  function update(): void {
    values.root.hidden = !once.checked;
    file.root.hidden = !overFile.checked;
    insist.hidden = true;
    run.disabled = dry.disabled = overFile.checked && !file.checked;
    const rows = overFile.checked ? file.checked?.rows : dataRows;
    run.textContent = once.checked ? "Run once" : rows ? `Run ${count(rows, "row")}` : "Run";
  }

  (hasOwn ? overOwn : once).checked = true;
  update();
  const modes = [option(once, "Once"), option(overFile, "Over a file"), hasOwn && option(overOwn, ownWords)];
  const steps = make("ol", { className: "steps" }, ...opened.steps.map((step) => make("li", {}, step)));
  return make(
    "div",
    { className: "form stack" },
    make("details", {}, make("summary", {}, "Steps"), steps),
    make("fieldset", { className: "modes" }, make("legend", {}, "How to run it"), ...modes),
    values.root,
    file.root,
    !opened.navigates && note("it opens no page of its own, and works in the tab that you have in front"),
    controls.problem,
    row(run, dry, insist),
  );
}
