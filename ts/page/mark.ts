// The quick check that a step's element is the one that it was: a few numbers, made without a look at the rest of the page.
import { markupParent } from "./dom";
import { nameOf } from "./names";
import { isControl, roleOf } from "./roles";
import { isEditable } from "./state";
import { excerpt, tidy } from "./text";
import type { Mark } from "./types";

const LEADS = 3;
const MAX_LEVELS = 12;
const MAX_SKIPPED = 40;

/** FNV-1a, cut to 20 bits so that many texts share a digest. It is never 0. */
function digest(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 12) + 1;
}

/** The first text in an element that is neither a script nor what someone has typed. */
function firstText(root: Element): Text | undefined {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let skipped = 0; skipped < MAX_SKIPPED && walker.nextNode(); skipped++) {
    const node = walker.currentNode as Text;
    if (/\S/.test(node.data) && !node.parentElement?.closest("script,style,textarea,select,[contenteditable]"))
      return node;
  }
  return undefined;
}

/** What the element's row, card and section begin with, from the inside out. */
function leadsOf(element: Element): string[] {
  const leads: string[] = [];
  let last: Text | undefined;
  let outer = markupParent(element);
  for (let level = 0; outer && level < MAX_LEVELS && leads.length < LEADS; level++, outer = markupParent(outer)) {
    const text = firstText(outer);
    if (text && text !== last && !element.contains(text)) leads.push(tidy(text.data.trim().slice(0, 200)));
    last = text ?? last;
  }
  return Array.from({ length: LEADS }, (_, at) => leads[at] ?? "");
}

/** internal/repair names the parts. */
export function markOf(element: Element): Mark {
  const attributes = (of: Element | null, ...names: string[]): string =>
    names.map((name) => of?.getAttribute(name)).join();
  const isSignIn = !!(element as HTMLInputElement).form?.querySelector?.("[type=password i]");
  const name = isControl(element) || isEditable(element) ? nameOf(element) : excerpt(element, 80);
  // An element with no words is known by its icon.
  const icon = name
    ? ""
    : attributes(element, "class") + attributes(element.querySelector("[class],[d]"), "class", "d");
  return [
    [roleOf(element), element.localName, element.getAttribute("type"), isSignIn].join(),
    name,
    attributes(element, "id", "name", "data-testid", "placeholder") + icon,
    ...leadsOf(element),
  ].map(digest);
}

/** A part of the expected mark that is 0 may be anything. */
export function bears(element: Element, expected: Mark): boolean {
  return markOf(element).every((part, at) => !expected[at] || part === expected[at]);
}
