// The card on which a run asks the person to go on, or for a value.
//
// It is a document of its own, in a frame that the page cannot reach behind the layer's closed root. In that root
// alone, the page would still hear its keys, and could read it with find() and the selection, or write into it with
// execCommand().
import { kit } from "./kit";
import { add, make, style } from "./layer";
import type { Reply } from "./types";

const TITLE = "Rote is waiting for you";
const MAX_VALUE_LENGTH = 10_000;

function button(words: string, act: () => void, className = ""): HTMLButtonElement {
  const made = make("button", className, words);
  // The second half of a double click must not answer the next question.
  made.addEventListener("click", ({ isTrusted, detail }) => isTrusted && detail < 2 && act());
  return made;
}

function field(label: string, value: string, enter: () => void): HTMLInputElement {
  const input = make("input", "");
  Object.assign(input, {
    value,
    ariaLabel: label,
    autocomplete: "off",
    spellcheck: false,
    maxLength: MAX_VALUE_LENGTH,
  });
  input.addEventListener("keydown", (event) => {
    if (event.isTrusted && event.key === "Enter" && !event.isComposing && !event.repeat) enter();
  });
  return input;
}

/** Shows the card, and gives the function that takes it away. */
export function showCard(message: string, takesValue: boolean, answered: (reply: Reply) => void): () => void {
  const answer = (proceed: boolean): void => answered({ proceed, value: input?.value.toWellFormed() ?? "" });
  let input: HTMLInputElement | undefined;
  const frame = Object.assign(make("iframe", "panel card"), { title: TITLE });
  const focus = kit.focused();
  // The frame gets a new document whenever the layer is put back or moved, and the old one's parts lose their listeners.
  frame.addEventListener("load", () => {
    const view = frame.contentDocument?.defaultView;
    if (!view) return;
    if (takesValue) input = field(message, input?.value ?? "", () => answer(true));
    const move = button("↕", () => frame.classList.toggle("low"), "soft");
    move.title = move.ariaLabel = "Move the card";
    const answers = [button("Stop the run", () => answer(false)), button("Continue", () => answer(true), "main")];
    const question = make(
      "div",
      "question",
      make("div", "head", make("span", "title soft", TITLE), move),
      make("div", "message", message),
      input ?? "",
      make("div", "answers", ...answers),
    );
    const fit = (): void => frame.style.setProperty("height", `${question.offsetHeight}px`);
    style(view.document, view);
    view.document.body.append(question);
    new view.ResizeObserver(fit).observe(question);
    fit();
  });
  add(frame);
  // A field of the page that lost the focus might save, or close its list.
  if (!focus || focus.matches("body")) input?.focus();
  return () => {
    const hasFocus = frame.contentDocument?.hasFocus();
    frame.remove();
    if (!hasFocus) return;
    // The next step may press a key where the run left the focus.
    window.focus();
    if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
  };
}
