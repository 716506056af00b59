// Words that tell an element from others of the same role and name: twenty "Edit" buttons, each by its row.
import { headingBefore } from "./describe";
import { childrenOf, parentOf, styleOf } from "./dom";
import { remembered } from "./memo";
import { roleOf } from "./roles";
import { isSecret, isTextField } from "./state";
import { SILENT, shorten, tidy } from "./text";
import type { Line } from "./types";

const MAX_PIECES = 24;
const CONTEXT_LENGTH = 60;

/** The first pieces of text in an element, with its fields' values, leaving out what its buttons say. */
export const piecesOf = remembered((root: Element): string[] => {
  const pieces: string[] = [];
  const visit = (element: Element): void => {
    if (SILENT.has(element.localName) || styleOf(element).display === "none") return;
    if (element !== root && ["button", "combobox", "listbox", "menu"].includes(roleOf(element))) return;
    if (isTextField(element) && element.value && !isSecret(element)) pieces.push(tidy(shorten(element.value, 100)));
    for (const child of childrenOf(element)) {
      if (pieces.length >= MAX_PIECES) return;
      if (child instanceof Element) visit(child);
      else if (child instanceof Text && /\S/.test(child.data)) pieces.push(tidy(child.data));
    }
  };
  visit(root);
  return pieces;
});

/** For each element, the largest part of the page that holds it and none of the others. */
export function territoriesOf(elements: Element[]): Element[] {
  const shared = new Set<Element>();
  const visited = new Set<Element>();
  for (const element of elements) {
    for (let outer = parentOf(element); outer && !shared.has(outer); outer = parentOf(outer)) {
      (visited.has(outer) ? shared : visited).add(outer);
    }
  }
  return elements.map((element) => {
    let own = element;
    for (let outer = parentOf(own); outer && !shared.has(outer); outer = parentOf(outer)) own = outer;
    return own;
  });
}

function counted(lists: string[][]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const list of lists) for (const word of new Set(list)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

export function contextsOf(elements: Element[], name: string): string[] {
  const territories = territoriesOf(elements);
  const pieces = territories.map((territory, at) => {
    const label = territory === elements[at] ? "" : territory.getAttribute("aria-label");
    const own = [label ?? "", ...piecesOf(territory)].filter((piece) => piece && piece !== name);
    return own.length ? own : [headingBefore(territory)];
  });
  const openings = pieces.map((own) => shorten(own.join(" "), CONTEXT_LENGTH));
  const [openingCounts, pieceCounts] = [counted(openings.map((opening) => [opening])), counted(pieces)];
  return openings.map((opening, at) => {
    if (opening && openingCounts.get(opening) === 1) return opening;
    // Rows that begin alike are told by what the others lack, and failing that by their place.
    const rare = (pieces[at] ?? []).filter((piece) => pieceCounts.get(piece) === 1).join(" ");
    if (rare) return rare.length > CONTEXT_LENGTH ? `${shorten(rare, 20)}${rare.slice(-40).toWellFormed()}` : rare;
    return `${opening && `${opening}, `}${at + 1} of ${elements.length}`;
  });
}

/** Gives a context to each line whose role and name another one shares. */
export function tellApart(lines: Line[]): void {
  const listed = lines.filter(({ element }) => element);
  const wordsOf = ({ words, details }: Line): string | undefined => words || details?.near;
  if (new Set(listed.map(wordsOf)).size === listed.length) return;
  for (const namesakes of Map.groupBy(listed, wordsOf).values()) {
    if (namesakes.length < 2) continue;
    for (const group of Map.groupBy(namesakes, ({ role }) => role).values()) {
      if (group.length < 2) continue;
      const contexts = contextsOf(
        group.flatMap(({ element }) => element ?? []),
        group[0]?.words ?? "",
      );
      for (const [at, line] of group.entries()) line.details = { ...line.details, context: contexts[at] };
    }
  }
}
