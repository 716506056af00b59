// The page's elements as an agent needs to know them.
import { childElements, closest, everything, isVisible, markupParent, parentOf, styleOf } from "./dom";
import { remembered, rememberedOnce } from "./memo";
import { labelsOf, nameOf } from "./names";
import { isControl, roleOf } from "./roles";
import { isCheckable, isChecked, isDisabled, isEditable, isSecret } from "./state";
import { isItem, locatorsFor } from "./suggest";
import { excerpt, shorten, tidy, wordingOf } from "./text";
import type { Described } from "./types";
import { valueOfField } from "./typing";

const MAX_OPTIONS = 25;

/** A click handler cannot be seen from here, but pages mark what has one. */
function looksClickable(element: Element): boolean {
  if (element.matches("html,body,label,iframe")) return false;
  if (element.hasAttribute("onclick") && !element.querySelector("a[href],button,input,select")) return true;
  const parent = parentOf(element);
  if (styleOf(element).cursor !== "pointer" || (parent && styleOf(parent).cursor === "pointer")) return false;
  return !closest(parent, (outer) => isControl(outer) || outer.localName === "label");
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

export function statesOf(element: Element): string[] {
  const states: string[] = [];
  if (isCheckable(element)) states.push(isChecked(element) ? "checked" : "unchecked");
  if (isDisabled(element)) states.push("disabled");
  const expanded = element.getAttribute("aria-expanded");
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  for (const state of ["selected", "required", "readonly", "invalid"]) {
    if (element.getAttribute(`aria-${state}`) === "true" || element.hasAttribute(state)) states.push(state);
  }
  if (isSecret(element)) states.push("password");
  return states;
}

export function shownValue(element: Element): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  return isEditable(element) && !isSecret(element) ? valueOfField(element) : "";
}

/** For each element, the last heading before it. */
const headings = rememberedOnce(() => {
  const before = new Map<Element, Element>();
  let last: Element | undefined;
  for (const element of everything().elements) {
    if (last) before.set(element, last);
    if (roleOf(element) === "heading" && isVisible(element)) last = element;
  }
  return before;
});

const itemText = remembered((item: Element) => excerpt(item, 60));

function contextOf(element: Element, name: string): string {
  const item = closest(parentOf(element), (outer) => isItem(outer) && itemText(outer) !== name);
  if (item) return nameOf(item) && item.localName === "fieldset" ? shorten(nameOf(item), 60) : itemText(item);
  const parent = parentOf(element);
  const beside = parent && childElements(parent).length <= 4 && !isEditable(element) ? itemText(parent) : "";
  if (beside && beside !== name && !beside.endsWith("…")) return beside;
  const heading = headings().get(element);
  return heading ? itemText(heading) : "";
}

/** The words just before a field that has no label. */
function captionOf(element: Element): string {
  for (let from: Element | null = element, up = 0; from && up < 3; from = markupParent(from), up++) {
    for (let node = from.previousSibling; node; node = node.previousSibling) {
      if (node instanceof Element && (isControl(node) || node.querySelector("input,select,textarea"))) return "";
      const text =
        node instanceof Element ? excerpt(node, 40) : node instanceof Text ? shorten(tidy(node.data), 40) : "";
      if (text) return text;
    }
  }
  return "";
}

export function shownName(element: Element): string {
  if (nameOf(element)) return shorten(nameOf(element), 100);
  return element.matches("input,select,textarea") || isEditable(element) ? captionOf(element) : excerpt(element, 100);
}

type Outline = Omit<Described, "locators">;

function outline(element: Element): Outline {
  const name = shownName(element);
  const role = roleOf(element);
  const hints = ["type", "name", "id", "placeholder", "title", "autocomplete", "data-testid"].map((key) =>
    element.getAttribute(key),
  );
  return {
    role: role === "generic" && isUsable(element) ? "clickable" : role,
    name,
    tag: element.localName,
    value: shorten(shownValue(element), 100),
    states: statesOf(element),
    options:
      element instanceof HTMLSelectElement
        ? [...element.options].slice(0, MAX_OPTIONS).map(({ label }) => shorten(label, 60))
        : [],
    context: contextOf(element, name),
    hints: shorten(hints.filter(Boolean).join(" "), 200),
  };
}

export function describe(element: Element): Described {
  return { ...outline(element), hints: undefined, locators: locatorsFor(element) };
}

export interface Survey {
  text: string;
  /** How many usable elements there are, listed or not. */
  total: number;
  elements: Described[];
}

export function pageText(limit = Number.POSITIVE_INFINITY): string {
  const root = document.body ?? document.documentElement;
  return root
    ? wordingOf(root, limit)
        .shown.replace(/[^\S\n]+/g, " ")
        .replace(/ ?\n\s*/g, "\n")
        .trim()
    : "";
}

export function survey(maxElements: number, textChars: number): Survey {
  const usable = everything().elements.filter(isUsable);
  const text = textChars > 0 ? shorten(pageText(textChars), textChars) : "";
  return { text, total: usable.length, elements: usable.slice(0, maxElements).map(describe) };
}

/** What a description could mean: the usable elements, and the headings, messages and tables that one may read. */
export function searchable(): [Element, Outline][] {
  const readable = (element: Element): boolean =>
    (["heading", "alert", "status", "table", "grid", "dialog"].includes(roleOf(element)) ||
      (element.matches("[id],[data-testid]") && !element.firstElementChild && excerpt(element, 10) !== "")) &&
    isVisible(element);
  return everything()
    .elements.filter((element) => isUsable(element) || readable(element))
    .map((element) => [element, outline(element)]);
}
