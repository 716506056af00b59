// Getting a field ready for the keyboard, and the guard's judgement of the keys.
import { contains, focused } from "./dom";
import { armedWatch, disarm, type Watch } from "./guard";
import { forget } from "./memo";
import { nextTask, signal } from "./signals";
import { brief, isSecret, isTextField } from "./state";
import { shorten, tidy, wordingOf } from "./text";
import type { Answer, Caret, Typed, Verdict } from "./types";

/** It is called before the field is given the focus. */
export function caretFor(field: Element, caret: Caret): Caret {
  return caret !== "keep" ? caret : contains(field, focused()) ? "insert" : "append";
}

export function placeCaret(field: Element, caret: Caret): void {
  if (caret === "insert") return;
  const selection = getSelection();
  if (isTextField(field)) field.select();
  else selection?.selectAllChildren(field);
  // Email and number fields have no setSelectionRange, but this moves their caret too.
  if (caret === "append") selection?.modify("move", "forward", "documentboundary");
}

export function valueOfField(field: Element): string {
  return "value" in field && typeof field.value === "string" ? field.value : wordingOf(field).written.trim();
}

/** Dates, ranges and colours take no run of keys: the order of a date's parts depends on the browser's language. */
export function setPicker(input: HTMLInputElement, value: string): Answer {
  const before = input.value;
  input.value = value;
  const isTaken =
    input.type === "color"
      ? input.value === value.toLowerCase()
      : input.type === "range"
        ? value.trim() !== "" && Number.isFinite(Number(value))
        : input.value !== "" || value === "";
  if (!isTaken) {
    input.value = before;
    const forms = {
      date: "2031-03-09",
      time: "14:30",
      month: "2031-03",
      week: "2031-W10",
      color: "#12ab9f",
      range: "50",
    };
    const form = forms[input.type as keyof typeof forms] ?? "2031-03-09T14:30";
    return {
      status: "invalid",
      seen: `${brief(input)} takes a value such as ${form}, not ${JSON.stringify(shorten(value, 60))}`,
    };
  }
  const rounded = input.type === "range" && input.valueAsNumber !== Number(value);
  announce(input);
  return { status: "ok", done: true, value: rounded ? `${brief(input)} holds ${input.value}, not ${value}` : "" };
}

export function announce(control: Element): void {
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

export class KeyWatch implements Watch {
  verdict: Verdict = { outcome: "unseen" };
  /** The fields that have had keys: a code may be spread over several boxes. */
  private readonly fields: Element[];
  private readonly before: string;
  private inKey = false;

  constructor(
    public field: Element,
    private readonly caret: Caret,
  ) {
    this.fields = [field];
    this.before = caret === "append" ? valueOfField(field) : "";
  }

  see(event: Event): void {
    if (event.type === "keydown" || (event.type === "beforeinput" && !this.inKey)) {
      this.inKey = event.type === "keydown";
      this.beforeKey();
    } else if (event.type === "keyup") {
      this.inKey = false;
      this.afterKey();
    }
  }

  /** Whether the next key may go to the element that has the focus. */
  beforeKey(): boolean {
    const { field } = this;
    const isFirst = this.verdict.outcome === "unseen";
    const isFull = isTextField(field) && field.maxLength >= 0 && field.value.length >= field.maxLength;
    if (!isFirst && (isFull || !field.isConnected)) this.afterKey();
    if (!contains(this.field, focused())) {
      this.verdict = { outcome: "missed", partly: !isFirst, seen: `the focus was taken by ${brief(focused())}` };
      return false;
    }
    // A focus handler may have moved the caret since.
    if (isFirst) placeCaret(field, this.caret);
    this.verdict = { outcome: "hit" };
    return true;
  }

  /** Follows the focus when a key has passed it on to the next field. */
  afterKey(): void {
    const next = focused();
    if (next === this.field || !isTextField(next)) return;
    this.field = next;
    this.fields.push(next);
  }

  /** Says so when the field holds something else than a plain one would after these keys. */
  difference(typed: string): string {
    const fields = this.fields.filter((field) => field.isConnected);
    const [first] = fields;
    if (!first || this.caret === "insert") return "";
    const [have, want] = [fields.map(valueOfField).join(""), this.before + typed];
    if (isTextField(first) ? have === want : tidy(have) === tidy(want)) return "";
    if (fields.some(isSecret)) return `${brief(first)} holds other text than was typed`;
    return `${brief(first)} holds ${JSON.stringify(shorten(have, 100))}, not ${JSON.stringify(shorten(want, 100))}`;
  }
}

/**
 * Types into a page that listens to no key, where it is the same as a keyboard and many times as fast: each
 * character is a trusted edit of its own, subject to maxlength and followed by the page's input handlers.
 * With `atOnce` all but the last are one edit.
 */
export async function typeUnheard(text: string, atOnce: boolean): Promise<Typed> {
  const watch = armedWatch();
  if (!(watch instanceof KeyWatch)) return { difference: "", untouched: false };
  signal("hit");
  return insert(watch, text, atOnce);
}

/** Types at once into a field that has just got the focus, and ends the action. */
export async function typeNow(watch: KeyWatch, text: string): Promise<Answer["entered"]> {
  await nextTask();
  if (armedWatch() !== watch) return undefined;
  const typed = await insert(watch, text, true);
  // Only now, so that Go takes a document that ends after this to have had the whole text.
  if (watch.verdict.outcome === "hit") signal("hit");
  return { ...typed, verdict: await disarm() };
}

async function insert(watch: KeyWatch, text: string, atOnce: boolean): Promise<Typed> {
  const { field } = watch;
  const edits = [...text];
  if (atOnce && edits.length > 2) edits.unshift(edits.splice(0, edits.length - 1).join(""));
  let [written, untouched] = ["", true];
  for (const edit of edits) {
    if (!watch.beforeKey()) break;
    document.execCommand("insertText", false, edit);
    // Frameworks redraw in a microtask.
    await undefined;
    forget();
    watch.afterKey();
    written += edit;
    untouched &&= field === focused() && valueOfField(field) === written;
  }
  return { difference: watch.difference(text), untouched: untouched && written === text };
}

export function typedDifference(text: string): string {
  const watch = armedWatch();
  return watch instanceof KeyWatch ? watch.difference(text) : "";
}
