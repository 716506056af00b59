// Locators for an element, each checked to match that element alone.
import { closest, isVisible, markupParent, rootOf } from "./dom";
import { matchesOf } from "./locate";
import { remembered } from "./memo";
import { labelTextsOf, nameOf } from "./names";
import { isControl, roleOf } from "./roles";
import { isEditable } from "./state";
import { lineOf, wordingOf } from "./text";
import type { Locator } from "./types";

const MAX_LOCATORS = 3;
const MAX_WORDS_LENGTH = 80;
const TEST_ID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

/** Whether a build or a framework made this id, so that it will differ next time. */
function looksGenerated(id: string): boolean {
  return (
    /\d{3}|[:«»]|^_r_|^\d/.test(id) ||
    /^(ember|react|radix|headlessui|mui|mat|cdk|ng|ext|yui|gwt|ui-id|el-id|rc[-_]|v-|pv_id|downshift|input[-_]|select2)\D*\d/i.test(
      id,
    ) ||
    id.split(/[-_]/).some((part) => part.length >= 5 && /\d[a-z]+\d|[a-z]\d+[a-z]/i.test(part))
  );
}

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, "\\$&").replace(/[\n\r\f]/g, (mark) => `\\${mark.charCodeAt(0).toString(16)} `)}"`;
}

function byAttribute(element: Element, kind: string, attribute: string): Locator[] {
  const value = element.getAttribute(attribute);
  return value && value.length <= MAX_WORDS_LENGTH ? [{ kind, value: `[${attribute}=${quoted(value)}]` }] : [];
}

function byId(element: Element): Locator[] {
  const id = element.getAttribute("id");
  return id && !looksGenerated(id) ? [{ kind: "id", value: `#${CSS.escape(id)}` }] : [];
}

/** "Inbox (3)" will have another number tomorrow. */
function byWordsBeforeCount(element: Element): Locator[] {
  const words = /^([^"\d]{3,60}\()\d{1,3}\+?\)$/.exec(xpathText(element))?.[1];
  if (!words || rootOf(element) !== document || !/^[a-z][\w-]*$/.test(element.localName)) return [];
  return [{ kind: "xpath", value: `//${element.localName}[starts-with(normalize-space(),"${words}")]` }];
}

/** Best first: what a developer set for tests, then what a person sees, then the markup. */
export function* proposals(element: Element): Generator<Locator> {
  const worded = (kind: string, words: string, prefix = ""): Locator[] =>
    words && words.length <= MAX_WORDS_LENGTH ? [{ kind, value: prefix + words }] : [];
  for (const attribute of TEST_ID_ATTRIBUTES) yield* byAttribute(element, "testid", attribute);
  const isField = element.matches("input,select,textarea") || isEditable(element);
  const [label] = isField ? labelTextsOf(element) : [];
  const role = roleOf(element);
  if (label) yield* worded("label", label);
  // The name of a file field without a label is the browser's, in its language.
  else if (role !== "generic" && role !== "none" && !element.matches("input[type=file i]"))
    yield* worded("role", nameOf(element), `${role}:`);
  yield* byId(element);
  if (!isField && isControl(element)) yield* byWordsBeforeCount(element);
  if (isField || isControl(element)) {
    const name = element.getAttribute("name");
    if (name && !looksGenerated(name)) yield* byAttribute(element, "name", "name");
    const value = element.matches("[type=radio],[type=checkbox]") && element.getAttribute("value");
    if (name && value) yield { kind: "css", value: `[name=${quoted(name)}][value=${quoted(value)}]` };
  }
  yield* byAttribute(element, "placeholder", "placeholder");
  if (!isField && wordingOf(element, MAX_WORDS_LENGTH).written.length <= MAX_WORDS_LENGTH * 2) {
    for (const locator of worded("text", lineOf(element).written)) yield { ...locator, tag: element.localName };
  }
  yield* byAttribute(element, "aria", "aria-label");
  if (label && role !== "generic") yield* worded("role", nameOf(element), `${role}:`);
  const href = element.localName === "a" && element.getAttribute("href");
  if (href && !/^(#$|javascript:)|\?|\d{3}/.test(href)) yield* byAttribute(element, "css", "href");
  yield* byAttribute(element, "css", "title");
  // A class alone does not say which of several is meant, once the wanted one has gone.
  if (!nameOf(element) && !label && kindOf(element) !== element.localName)
    yield { kind: "css", value: kindOf(element) };
}

/** Whether a class says what an element is, and is not a build's hash, a state or a style. */
const isLasting = (name: string): boolean =>
  /^[a-z]{3,}([-_]{1,2}[a-z]{2,})*$/.test(name) &&
  !/^(css|sc|jsx|svelte|emotion|is|has|ng|text|bg|font)-|(^|-)(active|selected|open|hover|focus\w*|odd|even|first|last)$/.test(
    name,
  );

/** A selector for the elements of the same kind. */
export function kindOf(element: Element): string {
  const tag = CSS.escape(element.localName);
  const role = element.getAttribute("role");
  const name = (element.getAttribute("class") ?? "").split(/\s+/).find(isLasting);
  if (element.localName === "tr") return tag;
  return role ? `${tag}[role=${quoted(role)}]` : name ? `${tag}.${name}` : tag;
}

function isUnique(locator: Locator, element: Element): boolean {
  let found = false;
  for (const match of matchesOf(locator)) {
    if (match === element) found = true;
    else if (isVisible(match) || !isVisible(element)) return false;
  }
  return found;
}

function xpathLiteral(text: string): string | undefined {
  return text.includes('"') ? (text.includes("'") ? undefined : `'${text}'`) : `"${text}"`;
}

/** White space as XPath's normalize-space() treats it. */
const xpathText = (element: Element): string => element.textContent.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");

export const isItem = (element: Element): boolean =>
  element.matches("tr,li,article,fieldset,[role=row],[role=listitem],[role=article]");

/** How many children of this kind of item say each thing, to find one that only one item says. */
const cellCounts = remembered((tag: string) => {
  const counts = new Map<string, number>();
  for (const cell of document.querySelectorAll(`${CSS.escape(tag)} > *`)) {
    const text = xpathText(cell);
    counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return counts;
});

/** "The Edit button in the row that says ben@example.com", which survives sorting where a position would not. */
function byRow(element: Element): Locator[] {
  const item = closest(markupParent(element), isItem);
  if (!item || rootOf(element) !== document || !item.contains(element) || !(element instanceof HTMLElement)) return [];
  const isKey = (text: string): boolean =>
    text !== "" && text.length <= MAX_WORDS_LENGTH && cellCounts(item.localName).get(text) === 1;
  // A row number is unique too, but says nothing of the row.
  const keys = [...item.querySelectorAll(":scope > *")].map(xpathText).filter(isKey);
  const key = xpathLiteral(keys.find((text) => !/^#?\d{1,3}$/.test(text)) ?? "");
  if (!key || key === '""') return [];
  const tests = [`normalize-space()=${xpathLiteral(xpathText(element))}`];
  for (const name of ["aria-label", "title", "name", "type"]) {
    const value = element.getAttribute(name);
    if (value) tests.push(`@${name}=${xpathLiteral(value)}`);
  }
  for (const test of tests.filter((test) => !test.endsWith("=undefined") && test.length <= MAX_WORDS_LENGTH * 2)) {
    const inner: string = `//${element.localName}[${test}]`;
    const [only, ...others] = matchesOf({ kind: "xpath", value: `.${inner}` }, item).filter((match) =>
      item.contains(match),
    );
    if (only === element && !others.length) {
      return [{ kind: "xpath", value: `//${item.localName}[*[normalize-space()=${key}]]${inner}` }];
    }
  }
  return [];
}

const placesAmongKind = remembered((parent: Node) => {
  const places = new Map<Element, number>();
  const counts = new Map<string, number>();
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    if (!(child instanceof Element)) continue;
    counts.set(child.localName, (counts.get(child.localName) ?? 0) + 1);
    places.set(child, counts.get(child.localName) ?? 1);
  }
  return { places, counts };
});

function stepTo(element: Element): string {
  const { places, counts } = placesAmongKind(element.parentNode ?? document);
  const host =
    element.parentElement?.shadowRoot ?? (element.parentNode instanceof ShadowRoot ? element.parentNode : null);
  const place = (counts.get(element.localName) ?? 1) > 1 ? `:nth-of-type(${places.get(element)})` : "";
  // Under a host, ">" leads both to its children and to the top of its shadow tree.
  const side = host ? (element.parentElement ? ":is(* > *)" : ":not(* > *)") : "";
  return CSS.escape(element.localName) + place + side;
}

/** A CSS selector for the element alone: its own name if it has a lasting one, else the way from one that has. */
export const selectorFor = remembered((element: Element): string => {
  const own = [
    ...TEST_ID_ATTRIBUTES.flatMap((attribute) => byAttribute(element, "css", attribute)),
    ...byId(element),
    ...(element.matches("iframe,frame") ? ["name", "title"].flatMap((name) => byAttribute(element, "css", name)) : []),
  ].find((locator) => matchesOf(locator).length === 1);
  if (own) return own.value;
  const parent = markupParent(element);
  if (!parent) return ":root";
  return element === document.body ? "body" : `${selectorFor(parent)} > ${stepTo(element)}`;
});

/** For an element with no name, such as a row's checkbox: by its kind, or else by the way to it from the row. */
export function* proposalsWithin(element: Element, row: Element): Generator<Locator> {
  const type = element.matches("input") && element.getAttribute("type");
  if (type) yield { kind: "css", value: `input[type=${quoted(type)}]` };
  const steps: string[] = [];
  let part: Element | null = element;
  for (; part && part !== row; part = markupParent(part)) steps.unshift(stepTo(part));
  if (part) yield { kind: "css", value: [kindOf(row), ...steps].join(" > ") };
}

/** The locators that go by what the element itself is called. */
export function namedLocators(element: Element): Locator[] {
  const locators: Locator[] = [];
  for (const locator of proposals(element)) {
    if (isUnique(locator, element) && locators.push(locator) === MAX_LOCATORS) break;
  }
  return locators;
}

export function locatorsFor(element: Element): Locator[] {
  const locators = namedLocators(element);
  if (!locators.length) locators.push(...byRow(element));
  // A position is never a fallback for a name: when the named element is gone, it would find the neighbour.
  return locators.length ? locators : [{ kind: "css", value: selectorFor(element) }];
}
