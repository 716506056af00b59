// A press beside the controls. Most such presses only leave a field, so one counts when the page answers its click.
import type { Learned } from "../page/types";
import { kit, later } from "./kit";
import { lessonOf, record, report } from "./report";

/** A replay clicks where it likes in the element, which in a larger one may mean something else. */
const MAX_HEIGHT = 200;
const CLOSING_MS = 500;

/** The lesson is missing where no replay could do the same. */
let pressed: { lesson?: Learned } | undefined;

export function isBackground(element: Element): boolean {
  const holdsControl = [...element.querySelectorAll("*")].some((part) => kit.isControl(part) && kit.isVisible(part));
  return holdsControl || element.matches("html,body");
}

function isAllOne(element: Element): boolean {
  if (element.matches("html,body") || element.getBoundingClientRect().height > MAX_HEIGHT) return false;
  return ![...element.querySelectorAll("*")].some((part) => kit.looksClickable(part) && !kit.isControl(part));
}

export function forgetBackground(): void {
  pressed = undefined;
}

export function pressBackground(element: Element): void {
  const open = kit.everything().elements.filter((box) => box.matches("dialog,[role$=dialog],[role=menu]"));
  const shown = open.filter(kit.isVisible);
  const isInside = !shown.length || shown.some((box) => kit.contains(box, element));
  if (isInside) pressed = { lesson: isAllOne(element) ? lessonOf(element) : undefined };
  later(() => {
    if (isInside || shown.every(kit.isVisible)) return;
    report({
      kind: "note",
      value: "a click beside a dialog or menu closed it, and is no step; use its button or Escape",
    });
  }, CLOSING_MS);
}

/** Called as a click begins. Only what the page does within that task is taken for its answer. */
export function onBackgroundClick(): void {
  if (!pressed) return;
  const { lesson } = pressed;
  const over = new AbortController();
  const answered = (): void => {
    over.abort();
    if (lesson) record({ type: "click", lesson });
    else report({ kind: "note", value: "a click on an empty part of the page changed it, and is no step" });
  };
  const changes = new MutationObserver(answered);
  changes.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  over.signal.addEventListener("abort", () => changes.disconnect());
  navigation.addEventListener("navigate", answered, { signal: over.signal });
  later(() => over.abort());
  pressed = undefined;
}
