// The assertion or the extract that pointing at an element makes.
import type { Learned, Locator } from "../page/types";
import { kit } from "./kit";
import { lessonOf } from "./report";
import { holdsSecret, isSecret } from "./secrets";
import type { Purpose, Step } from "./types";

const MAX_ASSERTED = 120;
const MAX_CAPTION = 40;

/** The term or heading beside a value, with the way from there to the value. */
function captionOf(element: Element): { words: string; locator: Locator } | undefined {
  const caption = element.previousElementSibling;
  const words = caption?.textContent.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");
  const isCaption = caption?.matches("dt,th,label") || words?.endsWith(":");
  if (!caption || !words || !isCaption || words.length > MAX_CAPTION || words.includes('"')) return undefined;
  if (!/^[a-z][\w-]*$/.test(caption.localName)) return undefined;
  const value = `//${caption.localName}[normalize-space()="${words}"]/following-sibling::*[1]`;
  const found = document.evaluate(value, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const isSure = found.snapshotLength === 1 && found.snapshotItem(0) === element;
  return isSure ? { words, locator: { kind: "xpath", value } } : undefined;
}

/** What is read will differ next time, so its element is not found by it. */
function apartFrom(element: Element, text: string): Learned {
  const lower = text.toLowerCase();
  const isOwn = ({ kind, value }: Locator): boolean =>
    (kind === "text" || kind === "role") && lower.includes(value.replace(/^\w+:/, "").toLowerCase());
  const lesson = lessonOf(element, (locator) => !isOwn(locator));
  const caption = captionOf(element);
  return caption ? { ...lesson, locators: [...lesson.locators, caption.locator], place: undefined } : lesson;
}

const hasValue = (element: Element): boolean => element.matches("input,textarea,select");

function assertion(element: Element): Step {
  const check = (value: string, lesson = lessonOf(element)): Step => ({ type: "assert", value, lesson });
  const text = kit.textOf(element).replace(/\s+/g, " ");
  if (kit.isCheckable(element)) return check(kit.isChecked(element) ? "checked" : "unchecked");
  if (isSecret(element) || holdsSecret(text)) return check("exists");
  if (hasValue(element)) return check(`valueEquals:${kit.valueOfField(element)}`);
  if (!text) return check("exists");
  const lesson = apartFrom(element, text);
  return check(`textContains:${text.slice(0, MAX_ASSERTED)}`, lesson.place ? lessonOf(element) : lesson);
}

function extract(element: Element): Step | undefined {
  if (isSecret(element)) return undefined;
  const table = kit.roleOf(element) === "columnheader" && element.closest("table,[role=table],[role=grid]");
  const source = table || element;
  const isField = hasValue(source);
  const text = isField ? "" : kit.textOf(source);
  const name = kit.nameOf(source);
  const value =
    captionOf(source)?.words ||
    (name !== text && name) ||
    source.getAttribute("id") ||
    source.getAttribute("data-testid") ||
    (table ? "table" : "text");
  const attr = isField ? "value" : source.matches("img") ? "src" : undefined;
  return { type: table ? "extractTable" : "extract", value, lesson: apartFrom(source, text), options: { attr } };
}

export function reading(purpose: Purpose, pointed: Element): Step | undefined {
  const control = pointed instanceof HTMLLabelElement ? pointed.control : null;
  return (purpose === "assert" ? assertion : extract)(control ?? pointed);
}
