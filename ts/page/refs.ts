// Handles that an agent keeps for a long time. A list that is sorted, filtered or scrolled often gives a row's nodes
// to another row, and the handle of Ana's Delete button must not then lead to Ben's.
import { closest, markupParent } from "./dom";
import { handleOf, held, retire } from "./handles";
import { remembered } from "./memo";
import { isItem } from "./suggest";
import type { Handle } from "./types";

/** A row, and a text that told it from its neighbours. */
interface Anchor {
  row: Element;
  key: string;
}

const anchors = new WeakMap<Element, Anchor>();

/** What these say is no sign of the row. */
const CHANGEABLE = new Set(["button", "select", "textarea"]);

/** Gives the first text in an element that passes the test. */
function findText(element: Element, test: (text: string) => boolean): string | undefined {
  for (let node = element.firstChild; node; node = node.nextSibling) {
    let found: string | undefined;
    if (node.nodeType === Node.TEXT_NODE) {
      const text = (node as Text).data.trim();
      if (text && test(text)) found = text;
    } else if (node instanceof Element && !CHANGEABLE.has(node.localName) && !node.hasAttribute("contenteditable")) {
      found = findText(node, test);
    }
    if (found) return found;
  }
  return undefined;
}

const says = (row: Element, key: string): boolean => findText(row, (text) => text === key) !== undefined;

const anchorOf = remembered((row: Element): Anchor | undefined => {
  const neighbour = row.nextElementSibling ?? row.previousElementSibling;
  // A row's number stays where it is when the rows move.
  const isKey = (text: string): boolean =>
    !/^#?\d{1,3}\.?$/.test(text) && !(neighbour?.textContent.includes(text) && says(neighbour, text));
  const key = findText(row, isKey);
  return key ? { row, key } : undefined;
});

const holds = remembered(({ row, key }: Anchor) => says(row, key));

/** Gives the handle of an element whose row is known. */
export function refIn(element: Element, row: Element | null | undefined): Handle {
  const anchor = anchors.get(element);
  if (anchor && holds(anchor)) return handleOf(element);
  if (anchor) {
    retire(element);
    anchors.delete(element);
  }
  const fresh = row && anchorOf(row);
  if (fresh) anchors.set(element, fresh);
  return handleOf(element);
}

export function refOf(element: Element): Handle {
  return refIn(
    element,
    closest(markupParent(element), (outer) => isItem(outer) && outer.localName !== "fieldset"),
  );
}

export function referred(handle: Handle): Element | null {
  const element = held(handle);
  const anchor = element && anchors.get(element);
  return !anchor || holds(anchor) ? element : null;
}
