// Most of a large page is bare elements: a <td> or a <b> with no attribute. Asking each for its style takes a third of
// an outline's time, while the style sheets can tell which few of them are not as the browser lays them out.
import { allRoots } from "./dom";
import { pairs } from "./roles";
import { everyRule } from "./rules";

/** With no attribute, these are neither controls nor headings. Each is given with the display that the browser gives it. */
export const BARE = pairs(`div:block span:inline p:block b:inline i:inline em:inline strong:inline small:inline
  td:table-cell th:table-cell tr:table-row tbody:table-row-group thead:table-header-group table:table li:list-item
  ul:block ol:block dl:block dt:block dd:block section:block br:inline`);

const DISPLAYS = new Set(BARE.values());

/** Whether an element leaves its children their own display, as a grid does not, and draws them, as a video does not. */
export const isOrdinary = (tag: string, display: string): boolean => BARE.has(tag) && DISPLAYS.has(display);

/** The properties that an outline reads, and those that change them. */
const TELLING = /(?:^|; )(?:display|float|position|cursor|visibility|text-transform|all):/;

// Past these, reading the sheets and matching their selectors costs more than it saves.
const MIN_ELEMENTS = 1000;
const ELEMENTS_PER_RULE = 5;
const MAX_SELECTORS = 30;

/** Whether each selector of a list ends in a class, an id or an attribute. */
function needsAttribute(selectors: string): boolean {
  let outer = selectors.replace(/\\./gs, "x").replace(/"[^"]*"/g, "");
  for (let before = ""; outer !== before; outer = outer.replace(/\([^()]*\)/g, "")) before = outer;
  const ends = outer.replace(/\[[^\]]*\]/g, ".").split(",");
  return ends.every((selector) => /[.#]/.test(selector.split(/[\s>+~]/).at(-1) ?? ""));
}

/** The selectors of the rules that may restyle a bare element, or undefined if there is no telling. */
function restylingSelectors(maxRules: number): string[] | undefined {
  const selectors: string[] = [];
  let count = 0;
  const read = (rule: CSSRule, isNested: boolean): boolean => {
    if (++count > maxRules) return false;
    const isStyle = rule instanceof CSSStyleRule;
    if (!(isStyle || isNested) || !TELLING.test((rule as Partial<CSSStyleRule>).style?.cssText ?? "")) return true;
    if (isNested || !isStyle) return false;
    if (!needsAttribute(rule.selectorText)) selectors.push(rule.selectorText);
    return true;
  };
  try {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
    if (sheets.reduce((sum, { cssRules }) => sum + cssRules.length, 0) > maxRules) return undefined;
    return sheets.every(({ cssRules }) => everyRule(cssRules, read)) ? selectors : undefined;
  } catch {
    return undefined; // A sheet from another origin.
  }
}

/** Gives a set that holds every bare element with a style of its own, or undefined if each has to be asked. */
export function restyledElements(root: Element | Document): Set<Element | null> | undefined {
  const size = root.getElementsByTagName("*").length;
  if (size < MIN_ELEMENTS || allRoots().length > 1) return undefined;
  const selectors = restylingSelectors(size / ELEMENTS_PER_RULE);
  if (!selectors || selectors.length > MAX_SELECTORS) return undefined;
  return new Set([
    ...(selectors.length ? document.querySelectorAll(`:is(${selectors.join()})`) : []),
    ...document.getAnimations().map(({ effect }) => (effect instanceof KeyframeEffect ? effect.target : null)),
  ]);
}
