// Reading an element as WebDriver does.

import { brief, isNativeToggle, isSecret, isTextField } from "./state";
import { tidy, wordingOf } from "./text";
import type { Answer } from "./types";

/** The attributes of HTML that say something by being there. */
const BOOLEAN = `allowfullscreen async autofocus autoplay controls default defer disabled formnovalidate hidden inert
  ismap itemscope loop multiple muted nomodule novalidate open playsinline readonly required reversed`.split(/\s+/);

function liveValue(element: Element, attr: string): string | null {
  const name = attr.toLowerCase();
  const written = element.getAttribute(attr);
  const property = (key: string): unknown => Reflect.get(element, key);
  // These might show what a password field holds.
  if (isSecret(element) && /value|html|text/.test(name)) return null;
  if (name === "csv" && element instanceof HTMLTableElement) {
    const quoted = (cell: Element): string => `"${tidy(cell.textContent).replaceAll('"', '""')}"`;
    return [...element.rows].map((row) => `${[...row.cells].map(quoted).join(",")}\n`).join("");
  }
  if (name === "style") return (element as HTMLElement).style?.cssText ?? written;
  if ((name === "checked" || name === "selected") && (isNativeToggle(element) || element.localName === "option")) {
    return element.matches(":checked") ? "true" : null;
  }
  if (BOOLEAN.includes(name)) return written !== null || property(attr) === true ? "true" : null;
  if ((name === "href" || name === "src") && !written) return written;
  const value = property(attr);
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : written;
}

/** The ways in which an assertion may write the value. Selenium IDE records a checkbox's as on or off. */
export function liveForms(element: Element, attr: string): string[] {
  const value = liveValue(element, attr);
  if (attr === "value" && isNativeToggle(element)) {
    return [element.checked ? "on" : "off", ...(element.value === "on" ? [] : [element.value])];
  }
  return value === null ? [] : [value];
}

export function readLive(element: Element, attr: string): Answer {
  if (isSecret(element) && attr.toLowerCase() === "value") {
    return { status: "invalid", seen: `${brief(element)} is a password field, which is never read` };
  }
  if (attr !== "text") return { status: "ok", value: liveValue(element, attr) };
  const text = isSecret(element) ? "" : isTextField(element) ? element.value : wordingOf(element).shown;
  return { status: "ok", value: text.split("\n").map(tidy).filter(Boolean).join("\n") };
}
