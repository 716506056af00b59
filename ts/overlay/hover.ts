// Which elements the pointer had to rest on, for the pressed one to show.
import type { Learned } from "../page/types";
import { floatingBox, hangsFrom, kit, operated } from "./kit";
import { lessonOf } from "./report";

const MAX_MENU_DEPTH = 4;
/** How long after the pointer's coming a change is taken for the answer to it. */
const ANSWER_MS = 1000;

let resting: { on: Element; since: number } | undefined;
let pressed: Element | undefined;
/** The elements that the page has added or restyled since the last press, each with where the pointer first was. */
let causes = new WeakMap<Node, Element>();

const observer = new MutationObserver((changes) => {
  if (!resting || performance.now() - resting.since > ANSWER_MS) return;
  for (const change of changes) {
    for (const node of change.type === "attributes" ? [change.target] : change.addedNodes) {
      if (!causes.has(node)) causes.set(node, resting.on);
    }
  }
});

export function watchChanges(on: boolean): void {
  if (on) observer.observe(document, { subtree: true, childList: true, attributes: true });
  else observer.disconnect();
}

export function restOn(element: Element): void {
  const on = kit.closest(element, kit.isControl) ?? element;
  if (on === resting?.on) return;
  resting = on === pressed || on.matches("html,body") ? undefined : { on, since: performance.now() };
}

/** What shows after a press or a key is no answer to the pointer's coming. */
export function forgetHovers(element?: Element): void {
  [resting, pressed, causes] = [undefined, element, new WeakMap()];
}

function* styleRules(rules: Iterable<CSSRule>): Generator<CSSStyleRule> {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) yield rule;
    else if (rule instanceof CSSGroupingRule) yield* styleRules(rule.cssRules);
  }
}

function readable(sheet: CSSStyleSheet): Iterable<CSSRule> {
  try {
    return sheet.cssRules;
  } catch {
    return []; // A sheet from another origin.
  }
}

/** Pairs of selectors: for what is hovered, and for what shows then. */
function hoverRules(root: Document | ShadowRoot): [string, string][] {
  const sheets = [...root.styleSheets, ...root.adoptedStyleSheets];
  return [...styleRules(sheets.flatMap((sheet) => [...readable(sheet)]))].flatMap(({ selectorText, style }) => {
    const shows = () => (style.display && style.display !== "none") || style.visibility === "visible";
    if (!selectorText.includes(":hover") || !shows()) return [];
    return selectorText.split(/,(?![^(]*\))/).flatMap((selector): [string, string][] => {
      const hovered = /^(.*:hover[^\s>+~()]*)[\s>+~]+[^\s>+~]/.exec(selector.trim())?.[1];
      return hovered && !hovered.includes("(") ? [[hovered, selector]] : [];
    });
  });
}

function byStyle(element: Element): Element | undefined {
  const rules = hoverRules(element.getRootNode() as Document | ShadowRoot);
  for (let shown: Element | null = element; shown; shown = shown.parentElement) {
    for (const [hovered, whole] of rules) {
      const holder = shown.matches(whole) ? shown.parentElement?.closest(hovered) : undefined;
      if (!holder) continue;
      // The holder's own words now include the menu's, so the part that stood there before is taken.
      const isOwn = (part: Element): boolean => !part.contains(element) && kit.isVisible(part) && !!kit.textOf(part);
      return [...holder.querySelectorAll(":scope > *")].find(isOwn) ?? holder;
    }
  }
  return undefined;
}

function byScript(element: Element): Element | undefined {
  const box = floatingBox(element);
  const cause = box && (causes.get(box) ?? causes.get(box.parentNode ?? box));
  return box && cause && hangsFrom(box, cause) ? (operated(cause) ?? cause) : undefined;
}

/** Outermost first. */
export function hoversFor(element: Element): Learned[] {
  const lessons: Learned[] = [];
  for (let inner = element; lessons.length < MAX_MENU_DEPTH; ) {
    const trigger = byStyle(inner) ?? byScript(inner);
    if (!trigger) break;
    const words = kit.contains(trigger, inner) ? kit.textOf(inner) : "";
    lessons.unshift(lessonOf(trigger, ({ value }) => !words || !value.includes(words)));
    inner = trigger;
  }
  return lessons;
}
