// CSS selectors over the document and its shadow roots.
import { everything, inOrder, markupParent } from "./dom";
import { remembered } from "./memo";

/** Splits at each top-level character that `isBreak` accepts, keeping those characters as parts of their own. */
function split(selector: string, isBreak: RegExp): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of selector.matchAll(/\\[\da-f]{1,6}\s?|\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|./gis)) {
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
    if (depth === 0 && token.length === 1 && isBreak.test(token)) parts.push(token, "");
    else parts[parts.length - 1] += token;
  }
  return parts.filter((part) => part.trim());
}

function inEachRoot(selector: string): Element[] {
  return everything().roots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** Follows one selector from left to right, letting its combinators step from a host into its shadow tree. */
function across(selector: string): Element[] {
  let found: Element[] | undefined;
  let combinator = " ";
  for (const part of split(selector, /[\s>+~]/)) {
    if (/^[>+~]$/.test(part)) {
      combinator = part;
      continue;
    }
    const before = found && new Set(found);
    const step = /[+~]/.test(combinator) ? (from: Element) => from.previousElementSibling : markupParent;
    const adjacent = /[>+]/.test(combinator);
    found = inEachRoot(part).filter((element) => {
      if (!before) return true;
      for (let other = step(element); other; other = adjacent ? null : step(other)) if (before.has(other)) return true;
      return false;
    });
    combinator = " ";
  }
  return found ?? [];
}

export const byCSS = remembered((selector: string): Element[] => {
  const plain = [...document.querySelectorAll(selector)];
  if (everything().roots.length === 1) return plain;
  const alternatives = split(selector, /,/).filter((part) => part !== ",");
  return inOrder(alternatives.flatMap(across));
});
