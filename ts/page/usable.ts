// Which elements a person could use.
import { closest, descendants, isVisible, parentOf, styleOf } from "./dom";
import { labelsOf } from "./names";
import { isControl } from "./roles";
import { excerpt } from "./text";

const listening = new WeakSet<Element>();

/** Takes elements that have a click listener, which only the debugger can see. */
export function adoptListening(...elements: Element[]): void {
  for (const element of elements) listening.add(element);
}

const hasHandler = (element: Element): boolean => listening.has(element) || element.hasAttribute("onclick");

const hasHand = (element: Element | null): boolean => element !== null && styleOf(element).cursor === "pointer";

function looksClickable(element: Element): boolean {
  const isMarked = hasHand(element) && !hasHand(parentOf(element));
  if (!isMarked && !hasHandler(element) && element.getAttribute("tabindex") !== "0") return false;
  if (element.matches("html,body,iframe") || (element instanceof HTMLLabelElement && element.control)) return false;
  const isTaken = (outer: Element): boolean =>
    isControl(outer) || (outer instanceof HTMLLabelElement && !!outer.control);
  if (closest(parentOf(element), isTaken)) return false;
  const inner = descendants(element);
  const controls = inner.filter(isControl);
  // A wrapper says nothing that its control does not.
  if (isMarked) return controls.length !== 1 || excerpt(controls[0] as Element, 100) !== excerpt(element, 100);
  // A listener on a large part of the page is there for what the part holds.
  return (
    !controls.length &&
    !inner.some((part) => hasHandler(part) || (hasHand(part) && !hasHand(element))) &&
    !excerpt(element, 200).endsWith("…")
  );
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
