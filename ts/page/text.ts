// The text that a person sees.
import { childrenOf, styleOf } from "./dom";
import { remembered } from "./memo";

/** Runs of white space, no-break spaces too, count as one space. Invisible break hints count as nothing. */
export function tidy(text: string): string {
  if (!/[^ -~]| {2}/.test(text)) return text.trim();
  return text
    .replace(/[\u00ad\u200b]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .normalize();
}

export function shorten(text: string, length: number): string {
  return (text.length > length ? `${text.slice(0, length - 1)}…` : text).toWellFormed();
}

export const SILENT = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "textarea",
  "iframe",
  "datalist",
  "title",
  "desc",
]);

export function isButtonInput(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && ["button", "submit", "reset"].includes(element.type);
}

export function transformed(text: string, style: { textTransform: string }): string {
  switch (style.textTransform) {
    case "uppercase":
      return text.toUpperCase();
    case "lowercase":
      return text.toLowerCase();
    case "capitalize":
      return text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase());
    default:
      return text;
  }
}

/** An element's text, with line breaks where blocks meet. CSS may show it in another case than it was written in. */
export interface Wording {
  shown: string;
  written: string;
}

/** Reads the text inside an element, and stops soon after `limit` characters that are not white space. */
export function wordingOf(root: Element, limit = Number.POSITIVE_INFINITY): Wording {
  const wording = { shown: "", written: "" };
  // Of an element that is itself hidden, read what would show with it.
  const showsAnyway = styleOf(root).visibility !== "visible";
  let left = limit;
  const add = (written: string, shown = written): void => {
    wording.written += written;
    wording.shown += shown;
    if (left !== Number.POSITIVE_INFINITY) left -= written.replace(/[\s\u00ad\u200b\p{M}]/gu, "").length;
  };
  const visit = (element: Element): void => {
    const style = styleOf(element);
    if (element !== root && (SILENT.has(element.localName) || style.display === "none")) return;
    const shows = showsAnyway || style.visibility === "visible";
    const { display } = style;
    const inline = display.startsWith("inline") || display === "contents" || display.startsWith("ruby");
    const gap = element.localName === "br" ? "\n" : inline ? "" : display === "table-cell" ? " " : "\n";
    add(gap);
    if (element instanceof HTMLSelectElement) {
      const listed = element.size > 1 || element.multiple ? element.options : element.selectedOptions;
      if (shows) for (const option of listed) add(` ${option.label} `);
    } else if (isButtonInput(element)) {
      if (shows) add(element.value, transformed(element.value, style));
    } else if (style.contentVisibility !== "hidden") {
      const folded = element instanceof HTMLDetailsElement && !element.open;
      for (const child of childrenOf(element)) {
        if (left < 0) return;
        if (child instanceof Element) {
          if (!folded || child.localName === "summary") visit(child);
        } else if (child instanceof Text && shows && !folded) {
          const data = style.whiteSpaceCollapse === "collapse" ? child.data.replace(/\s+/g, " ") : child.data;
          add(data, transformed(data, style));
        }
      }
    }
    add(gap);
  };
  visit(root);
  return wording;
}

/** The whole text on one line. */
export const lineOf = remembered((element: Element): Wording => {
  const { shown, written } = wordingOf(element);
  const line = tidy(shown);
  return { shown: line, written: written === shown ? line : tidy(written) };
});

export function hasText(element: Element, tidied: string): boolean {
  const { shown, written } = lineOf(element);
  return shown.includes(tidied) || written.includes(tidied);
}

/** The beginning of the text, on one line. */
export function excerpt(element: Element, length: number): string {
  return shorten(tidy(wordingOf(element, length).shown), length);
}
