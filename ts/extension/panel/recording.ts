// Recording a macro in the tab that the person has in front.
import { $, count, listOf, make, sentence, setText, type View } from "../dom";
import { frontTab, type Outcome, type Purpose, type Recording, rote } from "./api";
import { Controls, field, note, row } from "./controls";

type OwnedRecording = Recording & { pid: number };

const HINTS: Record<Purpose, string> = {
  "": "Do the job once in the page. Passwords are not recorded.",
  assert: "Click the text that shows that the job has worked. Esc cancels.",
  extract: "Click what the macro is to read. Esc cancels.",
};

function liveView({ pid, name: given }: OwnedRecording): View<OwnedRecording> {
  const controls = new Controls();
  const tell = (action: string, more = {}) => rote("record", { action, ...more }, pid);
  const hint = make("p", { role: "status" });
  const tally = make("span", { className: "pill" });
  const steps = make("ol", { className: "steps", ariaLabel: "Recorded steps" });
  const unsaved = make("p", { className: "problem" });
  // Rote keeps the name, for a recording that is finished in the page.
  const name = make("input", { value: given, maxLength: 200, placeholder: "Named after the site" });
  name.addEventListener("input", () => {
    controls.complain();
    tell("name", { name: name.value }).catch(() => {});
  });
  const pointer = (words: string, purpose: Purpose) => {
    const toggle = () => tell("point", { purpose: made.ariaPressed === "true" ? "" : purpose });
    const made: HTMLButtonElement = controls.button(words, "plain", toggle);
    return made;
  };
  const [assert, extract] = [pointer("Assert", "assert"), pointer("Extract", "extract")];
  const undo = controls.button("Undo", "plain", () => tell("undo"));
  const finish = controls.button("Finish and save", "", () => tell("finish", { name: name.value }));
  const askToDiscard = () => `Discard ${count(steps.children.length, "step")}?`;
  const discard = controls.carefulButton("Discard", "danger", askToDiscard, () => tell("discard"));
  const head = make("div", { className: "line" }, make("h3", {}, "Recording"), tally);
  const root = make("li", { className: "card stack" }, head, hint, steps, row(assert, extract, undo));
  root.append(field("Name", name), unsaved, controls.problem, row(finish, discard));
  root.dataset.tone = "bad";
  let listed = "";
  return {
    root,
    update({ steps: lines = [], pointing = "", outcome }) {
      setText(hint, HINTS[pointing]);
      setText(tally, count(lines.length, "step"));
      setText(unsaved, outcome?.error ? sentence(`the recording has ended, and is not saved: ${outcome.error}`) : "");
      assert.ariaPressed = String(pointing === "assert");
      extract.ariaPressed = String(pointing === "extract");
      if (listed === JSON.stringify(lines)) return;
      listed = JSON.stringify(lines);
      steps.replaceChildren(...lines.map((line) => make("li", {}, line)));
      steps.scrollTop = steps.scrollHeight;
    },
  };
}

function outcomeView({ pid, outcome }: OwnedRecording): View<OwnedRecording> {
  const { macro, error, warnings = [], needs = [] } = outcome as Outcome;
  const controls = new Controls();
  const pill = make("span", { className: "pill" }, error ? "Not saved" : "Saved");
  const root = make(
    "li",
    { className: "card stack" },
    make("div", { className: "line", role: "status" }, make("h3", {}, macro ?? "Recording"), pill),
    error && make("p", {}, sentence(error)),
    ...warnings.map(note),
    needs.length > 0 &&
      make("p", {}, "What you typed into secret fields was not recorded. Set it in a terminal first:"),
    ...needs.map(({ name, origin }) => make("code", {}, `rote secret set ${name} --origin ${origin}`)),
    row(controls.button("Dismiss", "plain", () => rote("record", { action: "dismiss" }, pid))),
  );
  root.dataset.tone = error ? "warm" : "good";
  return { root };
}

const showList = listOf<OwnedRecording>(
  $("recordings"),
  ({ pid, isOn, outcome }) => JSON.stringify([pid, isOn || outcome]),
  (recording) => (recording.isOn ? liveView(recording) : outcomeView(recording)),
);

const starting = new Controls();
const record = starting.button("Record", "plain record", async () => {
  await rote("record", { action: "start", tab: await frontTab() });
  scrollTo(0, 0);
});
record.title = "Record a macro in the tab that you have in front";
$("macros-head").append(record);
$("macros-head").after(starting.problem);

export function showRecordings(recordings: OwnedRecording[]): void {
  showList(recordings);
  record.hidden = recordings.some(({ isOn }) => isOn);
}
