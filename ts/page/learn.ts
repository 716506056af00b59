// What a macro needs to know of an element, to find it again on another day and for another row of data.
import { piecesOf, territoriesOf } from "./distinguish";
import { closest, isVisible, parentOf } from "./dom";
import { find, matchesOf } from "./locate";
import { controlFor, isEditable, isSecret } from "./state";
import { isItem, kindOf, namedLocators, proposals, selectorFor } from "./suggest";
import type { Learned, Locator, Target } from "./types";

const MAX_KEYS = 8;
const MAX_KEY_LENGTH = 120;

function leadsTo(target: Target, element: Element): boolean {
  const { status, elements } = find(target, { hidden: true });
  return status === "ok" && elements[0] === element;
}

/** The row or card that the element stands in. */
function rowOf(element: Element, isNamed: boolean): Element | null {
  const item = closest(parentOf(element), isItem);
  if (item || isNamed) return item;
  const [first] = proposals(element);
  const twins = first ? matchesOf(first).filter((twin) => twin !== element && isVisible(twin)) : [];
  const [territory] = twins.length ? territoriesOf([element, ...twins]) : [];
  return territory && territory !== element ? territory : null;
}

function inRow(element: Element, row: Element): Learned["row"] {
  const selector = kindOf(row);
  const scope = (hasText: string): Target => ({ locators: [{ kind: "css", value: selector }], hasText });
  const keys: string[] = [];
  for (const piece of piecesOf(row)) {
    if (keys.length < MAX_KEYS && piece.length <= MAX_KEY_LENGTH && leadsTo(scope(piece), row)) keys.push(piece);
  }
  const [key] = keys;
  if (!key) return undefined;
  const locators: Locator[] = [];
  for (const locator of proposals(element)) {
    if (locators.length < 3 && leadsTo({ locators: [locator], within: scope(key) }, element)) locators.push(locator);
  }
  const isPlain = row.getRootNode() === document && row instanceof HTMLElement;
  return locators.length ? { selector, tag: isPlain ? row.localName : undefined, keys, locators } : undefined;
}

export function learn(element: Element): Learned {
  const locators = namedLocators(element);
  const holder = rowOf(element, locators.length > 0);
  const row = holder ? inRow(element, holder) : undefined;
  const field = controlFor(element, isEditable);
  return {
    locators,
    row,
    place: locators.length || row ? undefined : selectorFor(element),
    secret: field !== null && isSecret(field),
  };
}
