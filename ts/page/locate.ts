// From a target to its elements.
import { byCSS } from "./css";
import { closest, everything, inOrder, isVisible, parentOf } from "./dom";
import { remembered, rememberedOnce } from "./memo";
import { labelTextsOf, nameOf } from "./names";
import { canonicalRole, isEditingHost, roleOf } from "./roles";
import { isExposed } from "./state";
import { hasText, isButtonInput, lineOf, shorten, tidy, wordingOf } from "./text";
import type { Locator, Target } from "./types";

/** A locator that the browser cannot read. No amount of waiting will help. */
export class BadLocator extends Error {}

function indexBy<T>(items: Iterable<T>, keysOf: (item: T) => string[]): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      const list = index.get(key);
      if (list) list.push(item);
      else index.set(key, [item]);
    }
  }
  return index;
}

const fold = (text: string): string => tidy(text).toUpperCase();

/** Each piece of text in the page, by its folded wording. */
const pieces = rememberedOnce(() => {
  const nodes: Node[] = everything().elements.filter(isButtonInput);
  for (const root of everything().roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (/\S/.test((node as Text).data) && !node.parentElement?.matches("script,style,noscript,title"))
        nodes.push(node);
    }
  }
  return indexBy(nodes, (node) => [fold(node instanceof Text ? node.data : (node as HTMLInputElement).value)]);
});

/** The smallest elements with exactly this text. Each is found by climbing from the piece that it begins with. */
function byText(text: string, tag: string | undefined): Element[] {
  const wanted = tidy(text);
  const folded = fold(text);
  const found: Element[] = [];
  const tried = new Set<Element>();
  for (let length = 1; length <= folded.length; length++) {
    for (const piece of pieces().get(folded.slice(0, length)) ?? []) {
      let element = piece instanceof Element ? piece : parentOf(piece);
      for (; element && !tried.has(element); element = parentOf(element)) {
        tried.add(element);
        const { shown, written } = wordingOf(element, wanted.length);
        const fits = tidy(shown) === wanted || tidy(written) === wanted;
        if (fits && (tag ? element.localName === tag : element.localName !== "slot")) {
          found.push(element);
          break;
        }
        if (!folded.startsWith(fold(written))) break;
      }
    }
  }
  // Text in an element comes before the same text in one of its ancestors.
  const outer = new Set(found.map((element) => (isVisible(element) ? parentOf(element) : null)));
  return inOrder(found.filter((element) => !outer.has(element)));
}

const bare = (label: string): string => label.replace(/^\*\s*|[\s*:：]+$/g, "");

const labelled = rememberedOnce(() => {
  const elements = everything().elements.filter(
    (element) => "labels" in element || element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby"),
  );
  const textsOf = new Map(elements.map((element) => [element, labelTextsOf(element)]));
  return {
    exact: indexBy(elements, (element) => textsOf.get(element) ?? []),
    loose: indexBy(elements, (element) => (textsOf.get(element) ?? []).map((text) => bare(text))),
  };
});

function byLabel(text: string): Element[] {
  const { exact, loose } = labelled();
  const strict = exact.get(tidy(text)) ?? [];
  return strict.some(isVisible) ? strict : (loose.get(bare(tidy(text))) ?? []);
}

const withRole = rememberedOnce(() =>
  indexBy(everything().elements, (element) => [
    roleOf(element) === "generic" && isEditingHost(element) ? "textbox" : roleOf(element),
  ]),
);
const named = remembered((role: string) => indexBy(withRole().get(role) ?? [], (element) => [nameOf(element)]));
const worded = remembered((role: string) =>
  indexBy(withRole().get(role) ?? [], (element) => Object.values(lineOf(element))),
);

/** A cell or a heading has the name of the link in it, so the innermost counts. */
function byName(name: string): Element[] {
  const found = everything().elements.filter((element) => nameOf(element) === name && element.localName !== "label");
  const exposed = found.filter(isExposed);
  return innermost(exposed.length ? exposed : found.filter(isVisible));
}

function byRole(value: string): Element[] {
  const [first = "", ...rest] = value.split(":");
  if (first === "*") return byName(tidy(rest.join(":")));
  const role = canonicalRole(first.trim().toLowerCase());
  const name = tidy(rest.join(":"));
  let found = (name ? named(role).get(name) : withRole().get(role)) ?? [];
  if (name && !found.some(isVisible)) found = inOrder([...found, ...(worded(role).get(name) ?? [])]);
  // Behind a modal dialog an element has no role, but it is still better reported as covered than as missing.
  const exposed = found.length > 1 ? found.filter(isExposed) : found;
  return exposed.some(isVisible) ? exposed : found;
}

function byXPath(path: string, scope: Element | undefined): Element[] {
  const contexts: Node[] = scope ? [scope] : [document];
  for (const root of everything().roots) {
    if (root instanceof ShadowRoot && root.firstElementChild && /^\(*\/\//.test(path))
      contexts.push(root.firstElementChild);
  }
  const found: Element[] = [];
  for (const context of contexts) {
    const result = document.evaluate(path, context, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    for (let at = 0; at < result.snapshotLength; at++) {
      const node = result.snapshotItem(at);
      const element = node instanceof Element ? node : node?.parentElement;
      if (element) found.push(element);
    }
  }
  return contexts.length > 1 ? inOrder(found) : [...new Set(found)];
}

const byWords = remembered((key: string): Element[] => {
  const { kind, value, tag } = JSON.parse(key) as Locator;
  return kind === "text" ? byText(value, tag) : kind === "label" ? byLabel(value) : byRole(value);
});

/** Every element that the locator matches, hidden ones too, in document order. */
export function matchesOf({ kind, value, tag: givenTag }: Locator, scope?: Element): Element[] {
  const tag = givenTag?.toLowerCase();
  let found: Element[];
  if (kind === "text" || kind === "label" || kind === "role") {
    found = byWords(JSON.stringify({ kind, value, tag }));
  } else {
    try {
      // Go has made a CSS selector of each of the other kinds.
      found = kind === "xpath" ? byXPath(value, scope) : byCSS(value);
    } catch {
      const language = kind === "xpath" ? "an XPath that gives elements" : "a CSS selector";
      throw new BadLocator(`${JSON.stringify(shorten(value, 200))} is not ${language}`);
    }
  }
  return tag ? found.filter((element) => element.localName.toLowerCase() === tag) : found;
}

export interface Found {
  status: "ok" | "missing" | "hidden" | "ambiguous" | "stale";
  /** The one element, or those that made the target ambiguous or were hidden. */
  elements: Element[];
  /** Says more, when it was `within` or `nth` that failed. */
  note?: string;
  /** The element is the first of several. */
  amongOthers?: boolean;
  fallback?: string;
}

const RANK = { ok: 3, ambiguous: 2, hidden: 1, missing: 0, stale: 0 };

/** Of nested matches for a `hasText`, the outer ones hold the text only because the inner one does. */
function innermost(elements: Element[]): Element[] {
  const outer = new Set<Element>();
  for (const element of elements) {
    for (let up = parentOf(element); up && !outer.has(up); up = parentOf(up)) outer.add(up);
  }
  return elements.filter((element) => !outer.has(element));
}

export interface Rules {
  /** Take hidden elements when no visible one matches. */
  hidden?: boolean;
  /** Take any number of elements. */
  many?: boolean;
  /** The target is another one's `within`. */
  scope?: boolean;
  /** Let the locators that are fallbacks count. */
  late?: boolean;
}

/** Other tools click an option of a closed <select>, which has no box. */
const canBePicked = (element: Element): boolean =>
  isVisible(element) || (element instanceof HTMLOptionElement && isVisible(element.closest("select") ?? element));

function findWith(locator: Locator, target: Target, scopes: Element[] | undefined, rules: Rules): Found {
  let all = matchesOf(locator);
  if (scopes) {
    const set = new Set(scopes);
    if (locator.kind === "xpath") all = inOrder(scopes.flatMap((scope) => matchesOf(locator, scope)));
    all = all.filter((element) => closest(parentOf(element), (outer) => set.has(outer)));
  }
  const text = target.hasText && tidy(target.hasText);
  if (text) all = all.filter((element) => hasText(element, text));
  const shows = target.first ? canBePicked : isVisible;
  const one = (element: Element): Found => ({
    status: rules.hidden || rules.many || rules.scope || shows(element) ? "ok" : "hidden",
    elements: [element],
  });
  let elements = target.includeHidden ? all : all.filter(shows);
  if (!elements.length) {
    if (!rules.hidden || !all.length) return { status: all.length ? "hidden" : "missing", elements: all };
    elements = all;
  }
  if (text || (rules.scope && !rules.many && target.nth === undefined && !target.first)) elements = innermost(elements);
  if (target.nth !== undefined) {
    const picked = elements[target.nth];
    if (picked) return one(picked);
    return {
      status: "missing",
      elements: [],
      note: `nth is ${target.nth}, counted from 0, but only ${elements.length} matched`,
    };
  }
  const [first] = elements;
  const amongOthers = elements.length > 1;
  if (first && (!amongOthers || (target.first && !locator.fallback))) return { ...one(first), amongOthers };
  if (locator.fallback) return { status: "missing", elements: [] };
  return { status: rules.many ? "ok" : "ambiguous", elements };
}

/** The first locator with exactly one match counts. Otherwise the answer is the nearest miss. */
export function find(target: Target, rules: Rules): Found {
  let scopes: Element[] | undefined;
  if (target.within) {
    const outer = find(target.within, { ...rules, scope: true });
    if (outer.status !== "ok") {
      const what = {
        missing: "matched nothing",
        stale: "has gone",
        hidden: "is hidden",
        ambiguous: `matched ${outer.elements.length} elements`,
      };
      return { ...outer, note: outer.note ?? `its "within" ${what[outer.status]}` };
    }
    scopes = outer.elements;
  }
  let best: Found = { status: "missing", elements: [] };
  // A visible match of a later locator is better than a hidden match of an earlier one.
  for (const hidden of rules.hidden ? [false, true] : [false]) {
    for (const locator of target.locators) {
      if (locator.fallback) continue;
      const found = findWith(locator, target, scopes, { ...rules, hidden });
      if (found.status === "ok") return found;
      if (RANK[found.status] > RANK[best.status] || (found.note && best.status === "missing")) best = found;
    }
    if (best.status === "ambiguous") break;
  }
  // An element that is there but hidden is no reason to take another.
  for (const locator of rules.late && best.status === "missing" ? target.locators : []) {
    const found = locator.fallback && findWith(locator, target, scopes, rules);
    if (found && found.status === "ok") return { ...found, fallback: locator.value };
  }
  return scopes && best.status === "missing" ? { note: 'its "within" was found, but holds no match', ...best } : best;
}
