// Input is checked as it arrives, because the page may have changed since the aim was taken. Listeners on
// window, added before any of the page's own, cancel input that would reach the wrong element.
import { focused } from "./dom";
import { forget } from "./memo";
import { deferredWork, nextTask, signal } from "./signals";
import { brief } from "./state";
import type { Verdict } from "./types";

/** Judges the input of one action. */
export interface Watch {
  verdict: Verdict;
  /** Called for each trusted event, until it sets the outcome to "missed". */
  see(event: Event): void;
  /** Called when all the input has been sent. */
  end?(): void;
}

const EVENTS = `pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu focus focusin
  keydown keypress keyup beforeinput`.split(/\s+/);

/** Should Rote die in mid-action, a browser that it was attached to must not stay deaf. */
const LIFETIME_MS = 30_000;

interface Action {
  watch: Watch | undefined;
  until: number;
  deferred: () => boolean;
  /** Set once a submit button has been pressed, by the pointer or by Enter. */
  submits?: boolean;
  /** The first field that the browser then found invalid. */
  invalid?: HTMLInputElement;
}

let armed: Action | undefined;

function listenToForms(event: Event): void {
  const [first] = event.composedPath();
  if (!armed || !event.isTrusted || !(first instanceof Element)) return;
  if (event.type === "click")
    armed.submits = first.closest("button:not([type=button]),[type=submit],[type=image]") !== null;
  else if (event.type === "keydown") armed.submits = (event as KeyboardEvent).key === "Enter";
  else if (armed.submits) armed.invalid ??= first as HTMLInputElement;
}

/** A page may check its fields at any time, but only the browser's refusal moves the focus to one. */
function refusal(field: HTMLInputElement | undefined): string | undefined {
  return field && field === focused() && field.validationMessage
    ? `${brief(field)}: ${field.validationMessage}`
    : undefined;
}

function listen(event: Event): void {
  const watch = armed?.watch;
  if (!armed || !watch || !event.isTrusted || performance.now() > armed.until) return;
  const before = watch.verdict.outcome;
  if (before !== "missed") {
    // Not after a miss, or the user's own tries would keep the page deaf for ever.
    armed.until = performance.now() + LIFETIME_MS;
    forget();
    watch.see(event);
  }
  const { outcome } = watch.verdict;
  if (outcome !== before && outcome !== "unseen") signal(outcome);
  if (outcome === "missed" && !event.type.startsWith("focus")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function installGuard(): void {
  for (const type of EVENTS) addEventListener(type, listen, true);
  for (const type of ["click", "keydown", "invalid"]) addEventListener(type, listenToForms, true);
}

/** Begins an action. With no watch, it only notes what the page defers from here on. */
export function arm(watch?: Watch): void {
  // document.open() drops the listeners; adding them again does nothing otherwise.
  installGuard();
  armed?.watch?.end?.();
  armed = { watch, until: performance.now() + LIFETIME_MS, deferred: deferredWork() };
}

export function armedWatch(): Watch | undefined {
  return armed?.watch;
}

/** Ends an action, once the tasks that it queued have run, so that Go has heard of their requests. */
export async function disarm(): Promise<Verdict> {
  const action = armed;
  armed = undefined;
  action?.watch?.end?.();
  await nextTask();
  return { outcome: "hit", ...action?.watch?.verdict, deferred: action?.deferred(), invalid: refusal(action?.invalid) };
}
