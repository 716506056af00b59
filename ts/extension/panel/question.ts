// A run's question. An element is used only after it has been shown to the person, highlighted in its page.
import { make, sentence } from "../dom";
import type { Fault } from "../protocol";
import { type Answer, type Candidate, type Question, rote, type Shown } from "./api";
import { addressOf, button, Controls, field, note, option, row } from "./controls";
import type { OwnedRun } from "./runs";

/** The words of the choices, in their order. The run's own button stops it. */
function wordsOf({ code, needsApproval }: Question): Record<string, string> {
  if (code === "DIALOG_OPEN") return { continue: "OK", skip: "Cancel", retry: "Look again", skipRow: "Skip row" };
  if (code === "PROMPT") return { continue: "Continue", skip: "Leave empty", skipRow: "Skip row" };
  const others = { retry: "Try again", continue: "Continue", skip: "Skip step" };
  return needsApproval ? { skipRow: "Refuse, skip row", ...others } : { ...others, skipRow: "Skip row" };
}

function describe({ role, tag, name, near, context, confidence, reasons = [] }: Candidate): (Node | string)[] {
  const likeness = confidence === undefined ? "" : `${Math.round(confidence * 100)}% alike`;
  return [
    make("b", {}, name || near ? `“${name || near}”` : "Unnamed"),
    ` ${role || tag}`,
    make("small", {}, [likeness, context && `near “${context}”`].filter(Boolean).join(" · ")),
    make("small", { className: "reasons" }, reasons.length > 0 && sentence(reasons.join("; "))),
  ];
}

function messageOf({ code, message, needsApproval, target }: Question, step: number): string {
  if (code === "PROMPT" || code === "PAUSED") return message;
  if (!needsApproval) return sentence(message);
  return `Step ${step} no longer finds ${target}. It may do what cannot be undone, so only you can let it use another element.`;
}

/** The candidates and the picked element, of which one is selected and highlighted. */
function elementsView(
  { runId, question, pid, needsUser }: OwnedRun,
  controls: Controls,
  give: (answer: Answer) => unknown,
) {
  const { candidates = [], choices, keepsTarget, needsApproval, risky, target } = needsUser as Question;
  const list = make("fieldset", { className: "choices" }, make("legend", {}, "Elements on the page"));
  const picture = make("img", { alt: "The run's page, in the browser that Rote has started" });
  const enlarge = button("", "picture", () => chrome.tabs.create({ url: addressOf(jpeg, "image/jpeg") }));
  Object.assign(enlarge, { hidden: true, title: "Show it in full size" }).append(picture);
  let jpeg = "";
  const hint = make("p", { role: "status" });
  let selected: { candidate?: number; target?: object; answer?: Answer } = {};
  let picked: HTMLElement | undefined;
  let latest = 0;

  const use = controls.button(needsApproval || risky ? "Approve" : "Use this element", "", () => {
    return selected.answer && give(selected.answer);
  });

  function present(shown: Shown): void {
    jpeg = shown.picture ?? "";
    enlarge.hidden = !jpeg;
    if (jpeg) picture.src = `data:image/jpeg;base64,${jpeg}`;
    if (shown.isHeadless) picker.hidden = raise.hidden = true;
    hint.textContent = shown.element ? "It is outlined in the page." : "";
    use.disabled = !selected.answer;
  }

  async function show(raise: boolean): Promise<void> {
    const asked = ++latest;
    use.disabled = true;
    hint.textContent = "";
    controls.complain();
    try {
      const { candidate, target } = selected;
      const shown = await rote("show", { runId, question, candidate, target, raise }, pid);
      if (asked === latest) present(shown);
    } catch (error) {
      if (asked !== latest) return;
      controls.complain(error);
      // With its process out of reach, the description is all there is to go by.
      use.disabled = pid !== undefined || !selected.answer;
    }
  }

  function add(element: Candidate, choice: typeof selected, lead = ""): HTMLElement {
    const radio = make("input", { type: "radio", name: runId, checked: lead !== "" || choice.candidate === 1 });
    if (radio.checked) selected = choice;
    radio.addEventListener("change", () => {
      selected = choice;
      void show(true);
    });
    list.hidden = false;
    use.hidden &&= !choice.answer;
    return list.appendChild(option(radio, lead, ...describe(element)));
  }

  async function pick(): Promise<void> {
    const asked = ++latest;
    use.disabled = true;
    picker.ariaPressed = "true";
    hint.textContent = "Click the element in the page. Esc cancels.";
    controls.complain();
    try {
      const shown = await rote("pick", { runId, question }, pid);
      if (!shown.element || asked !== latest) return;
      picked?.remove();
      picked = add(
        shown.element,
        { target: shown.target, answer: { choice: "retry", target: shown.target } },
        "Picked: ",
      );
      present(shown);
    } catch (error) {
      if (asked !== latest) return;
      await show(false);
      if ((error as Fault).code !== "CANCELLED") controls.complain(error);
    } finally {
      picker.ariaPressed = "false";
    }
  }

  const cancelPick = () => void rote("erase", {}, pid).catch(() => {});
  const picker = button("Pick on page", "plain", () => (picker.ariaPressed === "true" ? cancelPick() : void pick()));
  Object.assign(picker, { ariaPressed: "false", hidden: !target || keepsTarget || pid === undefined });
  picker.addEventListener("keydown", ({ key }) => key === "Escape" && picker.ariaPressed === "true" && cancelPick());
  const raise = button("Show page", "link", () => void show(true));
  raise.hidden = pid === undefined;

  list.hidden = use.hidden = true;
  for (const [at, candidate] of candidates.entries()) {
    const answer = choices.approve
      ? { choice: "approve", candidate: at + 1 }
      : { choice: "retry", target: { locators: candidate.locators } };
    const isUsable = !keepsTarget && (choices.approve || candidate.locators?.length > 0);
    add(candidate, { candidate: at + 1, answer: isUsable ? answer : undefined });
  }
  if (pid !== undefined || candidates.length > 0) void show(false);
  return { parts: [list, enlarge, make("div", { className: "line hint" }, hint, raise)], use, picker };
}

export function questionView(run: OwnedRun) {
  const { runId, question, pid } = run;
  const asked = run.needsUser as Question;
  const controls = new Controls();
  const value = make("input", { type: "text", autocomplete: "off" });
  const give = (answer: Answer) => rote("answer", { runId, question, answer }, pid);
  const choose = (choice: string) => {
    // An empty field leaves a prompt dialog the text that it proposes.
    const hasValue = choice === "continue" && asked.takesValue && (value.value !== "" || asked.code !== "DIALOG_OPEN");
    return give({ choice, value: hasValue ? value.value : undefined });
  };

  const words = wordsOf(asked);
  // A choice that has no words here goes by what Rote says of it.
  const others = Object.keys(asked.choices).filter((choice) => !(choice in words) && !/^(stop|approve)$/.test(choice));
  const offered = [...Object.keys(words).filter((choice) => asked.choices[choice]), ...others];
  const buttons = offered.map((choice) => {
    const goesOn = choice === "continue";
    const isByHand = goesOn && asked.choices.continue?.includes("by hand");
    const label = isByHand ? "I did it by hand" : (words[choice] ?? sentence(asked.choices[choice] ?? "").slice(0, -1));
    const made = controls.button(label, goesOn && !asked.target ? "" : "plain", () => choose(choice));
    made.title = sentence(asked.choices[choice] ?? "");
    return made;
  });
  value.addEventListener("keydown", ({ key, isComposing, isTrusted }) => {
    if (key !== "Enter" || isComposing || !isTrusted) return;
    void controls.run(value, () => choose("continue"));
  });

  const { parts, use, picker } = elementsView(run, controls, give);
  const root = make(
    "div",
    { className: "question stack", role: "group", ariaLabel: "Question" },
    make("p", { className: "message" }, messageOf(asked, run.step)),
    asked.risky && !asked.needsApproval && !asked.keepsTarget && note("this step may do what cannot be undone"),
    asked.takesValue && field("Your answer", value),
    ...parts,
    controls.problem,
    row(use, ...buttons.slice(0, 1), picker, ...buttons.slice(1)),
  );
  return { root };
}
