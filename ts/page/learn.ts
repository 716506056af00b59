// What a macro needs to know of an element, to find it again on another day and for another row of data.
import { piecesOf, territoriesOf } from "./distinguish";
import { closest, contains, isVisible, parentOf, rootOf } from "./dom";
import { find, matchesOf } from "./locate";
import { portraitOf } from "./portrait";
import { isControl, roleOf } from "./roles";
import { controlFor, isCheckable, isChecked, isEditable, isSecret } from "./state";
import { isItem, kindOf, namedLocators, proposals, proposalsWithin, selectorFor } from "./suggest";
import type { Cell, Learned, Locator } from "./types";

const MAX_KEYS = 8;
const MAX_CELLS = 30;
const MAX_KEY_LENGTH = 120;
/** How far out a lone card is looked for. */
const MAX_CARD_DEPTH = 4;

/** The row or card that the element stands in, among others like it. */
function rowOf(element: Element, isNamed: boolean): Element | null {
  const item = closest(parentOf(element), isItem);
  if (item || isNamed) return item;
  const [first] = proposals(element);
  const twins = first ? matchesOf(first).filter((twin) => twin !== element && isVisible(twin)) : [];
  const [territory] = twins.length ? territoriesOf([element, ...twins]) : [];
  return territory && territory !== element ? territory : null;
}

const isNameable = (element: Element): boolean =>
  element instanceof HTMLElement && /^[a-z][\w-]*$/.test(element.localName);

/**
 * The texts in a row, each with the way to it. A name in the column "Manager" must not pass for the same name in
 * the column "Name".
 */
function cellsOf(row: Element, except: Element): Cell[] {
  const cells: Cell[] = [];
  const visit = (element: Element, path: string): void => {
    let place = 0;
    for (let node = element.firstChild; node && cells.length < MAX_CELLS; node = node.nextSibling) {
      if (node instanceof Text) {
        const text = node.data.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");
        if (text && text.length <= MAX_KEY_LENGTH) cells.push({ text, row: row.localName, path: `${path}text()` });
      } else if (node instanceof Element) {
        place++;
        if (node === except || !isNameable(node) || !isVisible(node) || node.localName === "select") continue;
        // What a table's cell wraps its text in may differ from row to row.
        visit(
          node,
          path.endsWith("//")
            ? path
            : element === row && roleOf(row) === "row"
              ? `*[${place}]//`
              : `${path}${node.localName}/`,
        );
      }
    }
  };
  if (rootOf(row) === document && isNameable(row)) visit(row, "");
  return cells;
}

/** For the only result of a search, which has no neighbours to be told from: the texts near it. */
function cellsAround(element: Element): Cell[] {
  const cells: Cell[] = [];
  let inner = element;
  for (let depth = 0; depth < MAX_CARD_DEPTH; depth++) {
    const outer = inner.parentElement;
    if (!outer || outer.matches("body,main")) break;
    cells.push(...cellsOf(outer, inner));
    inner = outer;
  }
  return cells.slice(0, MAX_CELLS);
}

function inRow(element: Element, row: Element, isNamed: boolean): Learned["row"] {
  const selector = kindOf(row);
  const keys: string[] = [];
  for (const hasText of piecesOf(row)) {
    if (keys.length === MAX_KEYS || hasText.length > MAX_KEY_LENGTH) continue;
    const { status, elements } = find({ locators: [{ kind: "css", value: selector }], hasText }, {});
    if (status === "ok" && elements[0] === row) keys.push(hasText);
  }
  const isAlone = (locator: Locator): boolean => {
    const inside = matchesOf(locator).filter(
      (match) => (match === element || isVisible(match)) && contains(row, match),
    );
    return inside.length === 1 && inside[0] === element;
  };
  const locators = proposals(element).filter(isAlone).take(3).toArray();
  if (!locators.length && !isNamed) locators.push(...proposalsWithin(element, row).filter(isAlone).take(1));
  return locators.length ? { selector, keys, cells: cellsOf(row, row), locators } : undefined;
}

/** A table may show its buttons only in the row under the pointer, and their name then says nothing of which. */
function hasHiddenTwin(element: Element, row: Element): boolean {
  const isTwin = (other: Element): boolean =>
    other.textContent === element.textContent &&
    ["aria-label", "title"].every((name) => other.getAttribute(name) === element.getAttribute(name)) &&
    !row.contains(other) &&
    !isVisible(other);
  return roleOf(row) === "row" && [...(row.parentElement?.getElementsByTagName(element.localName) ?? [])].some(isTwin);
}

/** A page of up to `maxPortrayed` elements is portrayed too, for the step's fingerprint. */
export function learn(found: Element, maxPortrayed = 0): Learned {
  // A target by text finds the span in a button, which has less to go by than the button.
  const wrapping = closest(found, isControl);
  const element = wrapping && ["button", "link", "tab", "menuitem"].includes(roleOf(wrapping)) ? wrapping : found;
  const locators = namedLocators(element);
  const holder = rowOf(element, locators.length > 0);
  const lone = locators.length ? { selector: "", keys: [], cells: cellsAround(element), locators } : undefined;
  const row = holder ? inRow(element, holder, locators.length > 0) : lone;
  if (holder && row?.keys.length && isControl(element) && hasHiddenTwin(element, holder)) locators.length = 0;
  const field = controlFor(element, isEditable);
  const toggle = element instanceof HTMLLabelElement ? element.control : element;
  return {
    locators,
    row,
    place: locators.length || row?.keys.length ? undefined : selectorFor(element),
    portrait: portraitOf(element, maxPortrayed),
    secret: field !== null && isSecret(field),
    ticks:
      toggle && isCheckable(toggle) && roleOf(toggle) !== "button"
        ? roleOf(toggle).endsWith("radio") || !isChecked(toggle)
        : undefined,
  };
}
