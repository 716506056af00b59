// The card on which a run asks the person to go on, or for a value.
import { add, button, listenIn, make } from "./layer";
import type { Reply } from "./types";

function field(label: string, enter: () => void): HTMLInputElement {
  const input = make("input", "");
  Object.assign(input, { ariaLabel: label, autocomplete: "off" });
  let [typed, isAnnounced] = ["", false];
  listenIn(input, (event) => {
    // A script's execCommand writes into whatever has the focus, but with no beforeinput event.
    if (event.type === "input" && isAnnounced) typed = input.value;
    else if (event.type === "input") input.value = typed;
    if (event.type.endsWith("input")) isAnnounced = event.type === "beforeinput";
    if (event instanceof KeyboardEvent && event.type === "keydown" && event.key === "Enter" && !event.isComposing)
      enter();
  });
  return input;
}

/** Shows the card, and gives the function that takes it away. */
export function showCard(message: string, takesValue: boolean, answered: (reply: Reply) => void): () => void {
  const answer = (proceed: boolean): void => answered({ proceed, value: input?.value.toWellFormed() ?? "" });
  const input = takesValue ? field(message, () => answer(true)) : undefined;
  const card = make(
    "div",
    "panel card",
    make("div", "title soft", "Rote is waiting for you"),
    make("div", "message", message),
    ...(input ? [input] : []),
    make(
      "div",
      "answers",
      button("Stop", () => answer(false)),
      button("Continue", () => answer(true), "main"),
    ),
  );
  Object.assign(card, { role: "dialog", ariaLabel: "Rote is waiting for you" });
  add(card);
  input?.focus();
  return () => card.remove();
}
