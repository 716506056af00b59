// Handles that an agent keeps for a long time. A list that is sorted, filtered or scrolled often gives a row's nodes
// to another row, and the handle of Ana's Delete button must not then lead to Ben's.
import { closest, markupParent } from "./dom";
import { handleOf, held, retire } from "./handles";
import { remembered } from "./memo";
import { isItem } from "./suggest";
import type { Handle } from "./types";

/** For an element in a row: the row, and a text that told it from its neighbours. */
const anchors = new WeakMap<Element, { row: Element; key: string }>();

const textsOf = remembered((row: Element): string[] => {
  const texts: string[] = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && texts.length < 24; node = walker.nextNode()) {
    const text = (node as Text).data.trim();
    if (text && !node.parentElement?.closest("button,[role=button],select,textarea,[contenteditable]"))
      texts.push(text);
  }
  return texts;
});

const keyOf = remembered((row: Element): string | undefined => {
  const others = [row.previousElementSibling, row.nextElementSibling].flatMap((other) => (other ? textsOf(other) : []));
  // A row's number stays where it is when the rows move.
  return textsOf(row).find((text) => !others.includes(text) && !/^#?\d{1,3}\.?$/.test(text));
});

function hasChangedHands(element: Element): boolean {
  const anchor = anchors.get(element);
  return anchor !== undefined && !textsOf(anchor.row).includes(anchor.key);
}

export function refOf(element: Element): Handle {
  if (hasChangedHands(element)) {
    retire(element);
    anchors.delete(element);
  }
  if (!anchors.has(element)) {
    const row = closest(markupParent(element), (outer) => isItem(outer) && outer.localName !== "fieldset");
    const key = row && keyOf(row);
    if (row && key) anchors.set(element, { row, key });
  }
  return handleOf(element);
}

export function referred(handle: Handle): Element | null {
  const element = held(handle);
  return element && !hasChangedHands(element) ? element : null;
}
