// Which elements a person could use.
import { closest, isVisible, parentOf, shadowOf, styleOf } from "./dom";
import { labelsOf } from "./names";
import { isControl } from "./roles";
import { excerpt } from "./text";

const listening = new WeakSet<Element>();

/** Takes elements that have a click listener, which only the debugger can see. */
export function adoptListening(...elements: Element[]): void {
  for (const element of elements) listening.add(element);
}

export function hasHandler(element: Element, hasAttributes = true): boolean {
  return listening.has(element) || (hasAttributes && element.matches("[onclick],[tabindex='0']"));
}

const hasHand = (element: Element | null): boolean => element !== null && styleOf(element).cursor === "pointer";

export function looksClickable(element: Element): boolean {
  const isMarked = hasHand(element) && !hasHand(parentOf(element));
  if (!isMarked && !hasHandler(element)) return false;
  if (element.matches("html,body,iframe") || (element instanceof HTMLLabelElement && element.control)) return false;
  const isTaken = (outer: Element): boolean =>
    isControl(outer) || (outer instanceof HTMLLabelElement && !!outer.control);
  if (closest(parentOf(element), isTaken)) return false;
  if (!isMarked) {
    // A listener on a large part of the page is there for what the part holds.
    const isOwn = (part: Element): boolean =>
      isControl(part) || hasHandler(part) || (hasHand(part) && !hasHand(element));
    return !holdsAny(element, isOwn) && !excerpt(element, 200).endsWith("…");
  }
  // A wrapper says nothing that its control does not.
  const words = excerpt(element, 100);
  return !holdsAny(element, (part) => isControl(part) && excerpt(part, 100) === words);
}

function holdsAny(element: Element, test: (part: Element) => boolean): boolean {
  for (let part = (shadowOf(element) ?? element).firstElementChild; part; part = part.nextElementSibling) {
    if (test(part) || holdsAny(part, test)) return true;
  }
  return false;
}

export function isUsable(element: Element): boolean {
  if (!isControl(element)) return looksClickable(element) && isVisible(element);
  if (element.localName === "option") return false;
  // A styled checkbox or file field hides the real one behind its label.
  return (
    isVisible(element) ||
    (element.matches("[type=checkbox],[type=radio],[type=file]") && labelsOf(element).some(isVisible))
  );
}
