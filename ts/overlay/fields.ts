// Typing, native selects and files.
//
// A script can cause a trusted input event, through execCommand or a checkbox's click(). So an edit counts only
// after a key or a beforeinput event in its field, or where no script could have made it.
import type { Learned } from "../page/types";
import { afresh, kit, later } from "./kit";
import { lessonOf, newId, record, report, retract } from "./report";
import { secretIn } from "./secrets";

interface Entry {
  field: number;
  lesson: Learned;
  /** What the field held when it was last looked at. */
  value: string;
  isPlain?: boolean;
}

const entries = new Map<Element, Entry>();
/** The field that a key or an edit is on its way to. */
let touched: Element | undefined;
/** The field of the latest step, if that was typing. */
export let typedIn: Element | undefined;

export function forgetFields(): void {
  entries.clear();
  touched = typedIn = undefined;
}

export function entryOf(element: Element): Entry {
  const entry = entries.get(element) ?? { field: newId(), lesson: lessonOf(element), value: kit.valueOfField(element) };
  entries.set(element, entry);
  return entry;
}

export const fieldAround = (element: Element | null): Element | null => kit.closest(element, kit.isEditable);

/** Called before an edit, while the field still looks as a replay will find it. */
export function touch(field: Element): void {
  // A page that has emptied the field has taken its text, as for a tag.
  if (entries.get(field)?.value && !kit.valueOfField(field)) entries.delete(field);
  entryOf(field).value = kit.valueOfField(field);
  touched = field;
}

function noteValue(element: Element): void {
  const entry = entryOf(element);
  const value = kit.valueOfField(element);
  const secret = value ? secretIn(element, value) : undefined;
  Object.assign(entry, { value, isPlain: value !== "" && !secret });
  typedIn = element;
  record({ type: "type", field: entry.field, lesson: entry.lesson, ...(secret ? { secret } : { value }) });
}

/** Takes in what the page made of a key: a mask cancels it, and writes the field itself. */
function catchUp(element: Element): void {
  const value = kit.valueOfField(element);
  if (value && element.isConnected && value !== entries.get(element)?.value) noteValue(element);
}

/** Called when a key has gone up, or the person does something else. */
export function settleTyping(): void {
  if (touched) catchUp(touched);
  touched = undefined;
}

/** Ends the typing before a step of another kind. A field that was shown while it was typed in may be masked by now. */
export function endTyping(): void {
  settleTyping();
  typedIn = undefined;
  for (const [element, entry] of entries) {
    const secret = entry.isPlain && secretIn(element, entry.value);
    if (secret) report({ kind: "conceal", type: "type", field: entry.field, secret });
    if (secret) entry.isPlain = false;
    if (!element.isConnected) entries.delete(element);
  }
}

export function beforeInput(): void {
  const field = fieldAround(kit.focused());
  if (!field) return;
  touch(field);
  // A rich text editor cancels the edit, and makes it itself.
  later(() => touched === field && catchUp(field));
}

function chosen(select: HTMLSelectElement): string[] {
  const isTwin = (option: HTMLOptionElement): boolean =>
    [...select.options].some((other) => other.label === option.label && other.value !== option.value);
  return [...select.selectedOptions].map((option) => (option.label && !isTwin(option) ? option.label : option.value));
}

/** For a file input that a script has opened, the button that the person pressed. */
const openers = new WeakMap<Element, Learned>();

export function noteOpener(input: HTMLInputElement, press: { id: number; lesson: Learned }): void {
  retract(press.id);
  openers.set(input, press.lesson);
  // The events of an input that is not in the document never reach the window.
  if (!input.isConnected) input.addEventListener("input", (event) => event.isTrusted && afresh(() => onInput(event)));
}

export function upload(lesson: Learned, files: FileList | null): void {
  if (files?.length) record({ type: "upload", lesson, values: [...files].map(({ name }) => name) });
}

export function onInput(event: Event): void {
  const [element] = event.composedPath();
  if (!(element instanceof Element)) return;
  const root = kit.shadowOf(element);
  if (root?.mode === "closed") {
    const inside = (inner: Event): void => {
      if (inner === event) afresh(() => onInput(inner));
    };
    root.addEventListener("input", inside, { capture: true, once: true });
  } else if (element instanceof HTMLSelectElement) {
    const { field, lesson } = entryOf(element);
    endTyping();
    record({ type: "select", field, lesson, values: chosen(element) });
  } else if (element instanceof HTMLInputElement && element.type === "file") {
    endTyping();
    upload(openers.get(element) ?? lessonOf(element), element.files);
  } else {
    const field = fieldAround(element);
    // Pickers, the browser's suggestions and its autofill announce nothing beforehand.
    const isBrowsers = !(event instanceof InputEvent) || event.inputType === "insertReplacementText";
    if (!field || (field !== touched && !isBrowsers)) return;
    noteValue(field);
    later(() => {
      if (typedIn === field) catchUp(field);
      if (touched === field) touched = undefined;
    });
  }
}
