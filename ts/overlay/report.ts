// Telling Go what the person did.
import type { Learned, Locator } from "../page/types";
import { kit } from "./kit";
import { concealed, holdsSecret } from "./secrets";
import type { Report, Step } from "./types";

/** A binding that only this world has. It reaches Go even when the document ends right after. */
declare const roteRecord: ((report: string) => void) | undefined;

export const canReport = (): boolean => typeof roteRecord === "function";

export function report(what: Report): void {
  const text = JSON.stringify({ ...what, origin }, (key, value: unknown) =>
    typeof value === "string" && !["kind", "type", "origin"].includes(key) ? concealed(value).toWellFormed() : value,
  );
  if (typeof roteRecord === "function") roteRecord(text);
}

let lastId = 0;
export const newId = (): number => ++lastId;

/** The id of the latest step. */
export let latest = 0;

const elements = new WeakMap<Learned, Element>();
const portrayed = new WeakSet<Learned>();

/** The latest step, if it was a click into a field, and all that was on show before it. */
let focusing: { id: number; field: Element; shown: Set<Element> } | undefined;

export function record(step: Step): number {
  const id = step.id ?? newId();
  let { lesson } = step;
  const element = lesson && elements.get(lesson);
  const wasThere = element === focusing?.field ? step.type !== "keypress" : element && focusing?.shown.has(element);
  if (focusing && wasThere) retract(focusing.id);
  focusing = undefined;
  if (lesson && step.field) {
    // Each key reports its field anew, and Go keeps the first portrait.
    if (portrayed.has(lesson)) lesson = { ...lesson, portrait: undefined };
    else portrayed.add(lesson);
  }
  latest = Math.max(latest, id);
  report({ kind: "step", ...step, lesson, id });
  return id;
}

/** A click into a field stays a step only if the next one needs what it has brought up, such as a calendar. */
export function recordFocusing(field: Element): void {
  const id = record({ type: "click", lesson: lessonOf(field) });
  const shows = (element: Element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  focusing = { id, field, shown: new Set(kit.everything().elements.filter(shows)) };
}

export function forgetFocusing(): void {
  focusing = undefined;
}

export function retract(...ids: number[]): void {
  for (const id of ids) report({ kind: "drop", id });
}

/** To portray a larger page would hold the person's click up. */
const MAX_PORTRAYED = 3000;

/** Learns an element by those of its locators and its row's texts that pass a test. */
export function lessonOf(element: Element, keep: (locator: Locator) => boolean = () => true): Learned {
  const passes = (locator: Locator): boolean => keep(locator) && !holdsSecret(locator.value);
  const lesson = kit.learn(element, MAX_PORTRAYED);
  const row = lesson.row && {
    ...lesson.row,
    locators: lesson.row.locators.filter(passes),
    keys: lesson.row.keys.filter((value) => passes({ kind: "text", value })),
  };
  lesson.locators = lesson.locators.filter(passes);
  lesson.row = row?.locators.length ? row : undefined;
  if (!lesson.locators.length && !lesson.row?.keys.length) lesson.place ??= kit.selectorFor(element);
  elements.set(lesson, element);
  return lesson;
}
