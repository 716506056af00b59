// The elements that a target which matches nothing may have been meant for.
import { piecesOf } from "./distinguish";
import { everything, isVisible } from "./dom";
import { find } from "./locate";
import { rememberedOnce } from "./memo";
import { nameOf } from "./names";
import { isControl, roleOf } from "./roles";
import { SILENT, tidy } from "./text";
import type { Locator, Target } from "./types";

const MAX_NEAR = 5;
const LEAST_LIKENESS = 0.5;
const LONGEST = 200;
const NAMING = ["id", "name", "placeholder", "aria-label", "title", "data-testid", "data-test", "data-cy", "data-qa"];

const plain = (text: string): string =>
  text
    .slice(0, LONGEST)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

function pairsOf(text: string): Set<string> {
  const padded = ` ${text} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
}

/** From 0 to 1, by the pairs of letters that two texts share. Whole words in common, or swapped letters, count too. */
function likenessTo(wanted: string): (text: string) => number {
  const pairs = pairsOf(wanted);
  const letters = [...wanted].sort().join("");
  return (text) => {
    const holds = ` ${text} `.includes(` ${wanted} `) || (text.length > 2 && ` ${wanted} `.includes(` ${text} `));
    if (!holds && text.length > 3 * wanted.length) return 0;
    const others = pairsOf(text);
    const shared = (2 * others.intersection(pairs).size) / (others.size + pairs.size);
    const isJumbled = text.length === wanted.length && [...text].sort().join("") === letters;
    return holds || isJumbled ? LEAST_LIKENESS + shared / 2 : shared;
  };
}

/** The elements that go by each wording. */
const wordings = rememberedOnce(() => {
  const index = new Map<string, Element[]>();
  for (const element of everything().elements) {
    if (SILENT.has(element.localName) || element.matches("label,option,title")) continue;
    const isNamed = isControl(element) || roleOf(element) === "heading";
    const own = isNamed ? nameOf(element) : element.firstElementChild ? "" : tidy(element.textContent);
    const attributes = element.hasAttributes() ? NAMING.map((name) => element.getAttribute(name) ?? "") : [];
    for (const text of [own, ...attributes, element.getAttribute("class") ?? ""].filter(Boolean)) {
      if (!index.get(text)?.push(element)) index.set(text, [element]);
    }
  }
  return index;
});

/** What a locator calls its element: in a selector, the last name or quoted text. */
function wordsOf({ kind, value }: Locator): string {
  if (kind === "role") return plain(value.split(":").slice(1).join(":"));
  if (kind === "text" || kind === "label") return plain(value);
  const last = [...value.matchAll(/"([^"]+)"|'([^']+)'|[#.=]([\w-]+)/g)].at(-1);
  return plain(last?.[1] ?? last?.[2] ?? last?.[3] ?? "");
}

function alike(locators: Locator[]): Element[] {
  const scores = new Map<Element, number>();
  for (const locator of locators) {
    const wanted = wordsOf(locator);
    if (!wanted) continue;
    const likeness = likenessTo(wanted);
    const role = locator.kind === "role" && locator.value.split(":")[0];
    for (const [text, elements] of wordings()) {
      const score = likeness(plain(text));
      if (score < LEAST_LIKENESS) continue;
      for (const element of elements.slice(0, 10 * MAX_NEAR)) {
        const bonus = (roleOf(element) === role ? 0.2 : 0) + (isVisible(element) ? 0.1 : 0);
        scores.set(element, Math.max(scores.get(element) ?? 0, score + bonus));
      }
    }
  }
  return [...scores].sort(([, a], [, b]) => b - a).map(([element]) => element);
}

export function nearMisses(target: Target): Element[] {
  const all = (looser: Target): Element[] => find(looser, { hidden: true, many: true }).elements;
  const { locators, within, hasText } = target;
  if (within && !all(within).length) return nearMisses(within);
  // What the target would match with one condition less comes first.
  for (const looser of [{ locators, within, hasText }, { locators, within }, { locators }]) {
    const found = all(looser);
    if (!found.length) continue;
    const likeness = likenessTo(plain(hasText ?? ""));
    const fit = new Map(found.slice(0, 1000).map((element) => [element, hasText ? bestPart(element, likeness) : 0]));
    return [...fit.keys()].sort((a, b) => (fit.get(b) ?? 0) - (fit.get(a) ?? 0)).slice(0, MAX_NEAR);
  }
  return alike(locators).slice(0, MAX_NEAR);
}

const bestPart = (element: Element, likeness: (text: string) => number): number =>
  Math.max(0, ...piecesOf(element).map((piece) => likeness(plain(piece))));
