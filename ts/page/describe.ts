// The page's elements as an agent needs to know them.
import { childElements, closest, everything, isVisible, markupParent, parentOf } from "./dom";
import { remembered, rememberedOnce } from "./memo";
import { nameOf } from "./names";
import { refOf } from "./refs";
import { isControl, roleOf } from "./roles";
import { isCheckable, isChecked, isDisabled, isEditable, isSecret } from "./state";
import { isItem, locatorsFor } from "./suggest";
import { excerpt, shorten, tidy, wordingOf } from "./text";
import type { Described } from "./types";
import { valueOfField } from "./typing";
import { isUsable } from "./usable";
import { boxOf } from "./view";

const MAX_OPTIONS = 25;

/** These may have another state than "disabled". */
export const STATED = `input,select,textarea,[role],[aria-pressed],[aria-expanded],[aria-selected],[aria-required],[aria-readonly],[aria-invalid]`;

export function statesOf(element: Element, disabled = isDisabled(element)): string[] {
  const states = disabled ? ["disabled"] : [];
  if (!element.matches(STATED)) return states;
  if (isCheckable(element)) states.unshift(isChecked(element) ? "checked" : "unchecked");
  const expanded = element.getAttribute("aria-expanded");
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  for (const state of ["selected", "required", "readonly", "invalid"]) {
    if (element.getAttribute(`aria-${state}`) === "true" || element.hasAttribute(state)) states.push(state);
  }
  if (isSecret(element)) states.push("password", valueOfField(element) ? "filled" : "empty");
  if (element.matches("[type=file]")) states.push("file");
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
  return headingBefore(element);
}

export function headingBefore(element: Element): string {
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

/** What an element with no words of its own shows. */
function pictureName(element: Element): string {
  const picture = element.querySelector("[alt],[aria-label],[title]");
  return picture ? shorten(nameOf(picture), 100) : "";
}

/** Chrome gives editable content no role, but to a person it is a text box. */
export function shownRole(element: Element): string {
  const role = roleOf(element);
  if (isControl(element)) return role === "generic" ? "textbox" : role;
  return isUsable(element) ? "clickable" : role;
}

/** A control goes by its accessible name, which a target can give. `near` says what one with no name is for. */
export function namesOf(element: Element, length: number): { name: string; near?: string } {
  const name = nameOf(element);
  if (name) return { name: shorten(name, length) };
  return isControl(element) ? { name, near: shownName(element) || undefined } : { name: shownName(element) };
}

export function shownName(element: Element): string {
  if (nameOf(element)) return shorten(nameOf(element), 100);
  if (element.matches("input,select,textarea") || isEditable(element)) {
    return captionOf(element) || shorten(tidy(element.getAttribute("placeholder") ?? ""), 100);
  }
  if (element.matches("iframe,dialog,[role$=dialog]")) return "";
  return excerpt(element, 100) || pictureName(element);
}

type Summary = Omit<Described, "locators">;

function summary(element: Element): Summary {
  const name = shownName(element);
  const hints = ["type", "name", "id", "placeholder", "title", "autocomplete", "data-testid"].map((key) =>
    element.getAttribute(key),
  );
  return {
    role: shownRole(element),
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
  return {
    ...summary(element),
    ...namesOf(element, 1000),
    handle: refOf(element),
    bounds: boxOf(element),
    hints: undefined,
    locators: locatorsFor(element),
  };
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
export function searchable(): [Element, Summary][] {
  const readable = (element: Element): boolean =>
    (["heading", "alert", "status", "table", "grid", "dialog"].includes(roleOf(element)) ||
      (element.matches("[id],[data-testid]") && !element.firstElementChild && excerpt(element, 10) !== "")) &&
    isVisible(element);
  return everything()
    .elements.filter((element) => isUsable(element) || readable(element))
    .map((element) => [element, summary(element)]);
}
