// What the page's style sheets can do. Asking an element for the style of its ::before costs as much as all the
// rest of its name, and few elements have one.
import { allRoots } from "./dom";
import { rememberedOnce } from "./memo";
import { everyRule } from "./rules";

const PSEUDO = /::?(before|after)\b/g;

/** Selectors for the elements that a sheet may give generated content, or undefined if there is no telling. */
function readRules(rules: CSSRuleList): string[] | undefined {
  const found: string[] = [];
  const isTold = everyRule(rules, (rule, isNested) => {
    if (!(rule instanceof CSSStyleRule) || rule.selectorText.search(PSEUDO) < 0) return true;
    // With no content of its own a rule only styles what another generates, as a reset does.
    if (rule.style.content || rule.cssRules.length) found.push(rule.selectorText.replace(PSEUDO, ":is(*)"));
    // A selector for a part or a slot matches elsewhere.
    return !isNested && !/::part|::slotted|:host/.test(rule.selectorText);
  });
  return isTold ? found : undefined;
}

const read = new WeakMap<
  CSSStyleSheet,
  { length: number; last: CSSRule | undefined; selectors: string[] | undefined }
>();

function selectorsOf(sheet: CSSStyleSheet): string[] | undefined {
  try {
    const rules = sheet.cssRules;
    let known = read.get(sheet);
    if (known?.length !== rules.length || known.last !== rules[rules.length - 1]) {
      known = { length: rules.length, last: rules[rules.length - 1], selectors: readRules(rules) };
      read.set(sheet, known);
    }
    return known.selectors;
  } catch {
    return undefined; // A sheet from another origin.
  }
}

/** Reading the sheets pays only on a large page. */
const MIN_ELEMENTS = 3000;
/** Every element is tried against each selector, and an icon font has thousands. */
const MAX_SELECTORS = 50;

const generating = rememberedOnce((): Set<Element> | undefined => {
  const roots = allRoots();
  if (document.getElementsByTagName("*").length < MIN_ELEMENTS) return undefined;
  const found = new Set<Element>();
  for (const root of roots) {
    const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].map(selectorsOf);
    if (selectors.includes(undefined) || selectors.flat().length > MAX_SELECTORS) return undefined;
    for (const element of root.querySelectorAll(`:is(${["q", ...selectors.flat()].join()})`)) found.add(element);
  }
  return found;
});

export function mayGenerateContent(element: Element): boolean {
  return generating()?.has(element) ?? true;
}
