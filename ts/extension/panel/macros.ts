// The saved macros, each of which opens into the form that runs it.
import { $, count, listOf, make, setText } from "../dom";
import { type Macro, rote } from "./api";
import { Controls } from "./controls";
import { runForm } from "./form";

/** With fewer, there is nothing to search. */
const MANY = 8;
/** The most that are listed at once. */
const MAX_LISTED = 100;

const search = $<HTMLInputElement>("search");
let all: Macro[] = [];

function macroView(macro: Macro) {
  const controls = new Controls();
  const site = /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/.exec(macro.startUrl ?? "")?.[1];
  const about = [count(macro.stepCount, "step"), site].filter(Boolean).join(" · ");
  const summary = make("summary", {}, make("b", {}, macro.name), make("small", {}, about));
  const body = make("div");
  const details = make("details", { name: "macro", className: "macro" }, summary, controls.problem, body);
  // Closing forgets the file and the values, so that the next run is never made with the last one's.
  const close = (): void => {
    details.open = false;
    summary.focus({ preventScroll: true });
  };
  details.addEventListener("toggle", async () => {
    body.replaceChildren();
    if (!details.open) return;
    await controls.run(summary, async () => body.replaceChildren(runForm(macro, await rote("macro", macro), close)));
  });
  return { root: make("li", {}, details) };
}

const showList = listOf($("macros"), ({ id, version }) => `${id} ${version}`, macroView);

export function showMacros(macros: Macro[]): void {
  all = macros;
  search.hidden = all.length <= MANY && search.value === "";
  const found = all.filter(({ name }) => name.toLowerCase().includes(search.value.trim().toLowerCase()));
  showList(found.slice(0, MAX_LISTED));
  let words = "";
  if (all.length === 0) words = "No macros yet. Press Record and do the job once, or have your agent save one.";
  else if (found.length === 0) words = "No macro has that in its name.";
  else if (found.length > MAX_LISTED) words = `Search to find the other ${count(found.length - MAX_LISTED, "macro")}.`;
  setText($("no-macros"), words);
}

search.addEventListener("input", () => showMacros(all));
