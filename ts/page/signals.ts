// Telling Go that something has happened, and waiting for the page's own turns.
import { allRoots } from "./dom";
import { forget } from "./memo";

/** A binding that Go adds to this world. It reaches Go even when the document ends right after. */
declare const roteSignal: ((signal: string) => void) | undefined;

export function signal(what: "changed" | "hit" | "missed"): void {
  if (typeof roteSignal === "function") roteSignal(what);
}

export function observeAll(observer: MutationObserver): void {
  for (const root of allRoots()) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
}

let watcher: MutationObserver | undefined;

/**
 * Signals the next change of the document, once. A page that never rests would have Go ask without pause, so
 * the signal is held back for a multiple of the time that the last look took.
 */
export function signalNextChange(lookMs: number): void {
  const earliest = performance.now() + lookMs * 3;
  watcher?.disconnect();
  watcher = new MutationObserver((_, self) => {
    self.disconnect();
    const delay = earliest - performance.now();
    if (delay > 1) after(delay).then(() => signal("changed"));
    else signal("changed");
  });
  observeAll(watcher);
}

let untouched: MutationObserver | undefined;

/** Begins a watch that isUntouched reports on. */
export function markUntouched(): void {
  touched();
  untouched = new MutationObserver(touched);
  observeAll(untouched);
  for (const type of ["input", "focusin", "pointermove", "resize"]) addEventListener(type, touched, true);
}

function touched(): void {
  untouched?.disconnect();
  untouched = undefined;
}

export function isUntouched(): boolean {
  return untouched !== undefined;
}

/** Reports whether the document has changed since it was last read, or changes within some time. */
export async function nextChange(withinMs: number): Promise<boolean> {
  // A list that is fading out is no part of what has come.
  const isEnding = ({ playState, effect }: Animation): boolean => {
    const timing = effect?.getComputedTiming();
    return playState === "running" && Number(timing?.endTime) - Number(timing?.localTime) < 300;
  };
  const ending = document.getAnimations().filter(isEnding);
  if (ending.length) await Promise.race([Promise.allSettled(ending.map(({ finished }) => finished)), after(300)]);
  if (ending.length || !isUntouched()) return true;
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const observer = new MutationObserver(() => resolve(true));
  observeAll(observer);
  const changed = await Promise.race([promise, after(withinMs).then(() => false)]);
  observer.disconnect();
  return changed;
}

/** Uses no setTimeout, whose ids `deferredWork` counts. */
function after(delay: number): Promise<void> {
  return scheduler.postTask(() => {}, { delay });
}

/** Lets the tasks that the page has already queued run. */
export async function nextTask(): Promise<void> {
  await after(0);
  forget();
}

/** A frame that is out of sight is not drawn, so this does not wait for one for long. */
export async function nextFrame(): Promise<void> {
  await Promise.race([new Promise(requestAnimationFrame), after(100)]);
  forget();
}

let ownTimers = 0;

/** Whether the page has ever set a timer. */
export function hasSetTimers(): boolean {
  const timer = setTimeout(() => {});
  clearTimeout(timer);
  return timer > ++ownTimers;
}

/**
 * Gives a function that tells whether the page has since set a timer or asked for a frame. All worlds of a
 * document draw those ids from the same two counters, so a gap in ours is the page's doing.
 */
export function deferredWork(): () => boolean {
  const ids = (): number => {
    const [timer, frame] = [setTimeout(() => {}), requestAnimationFrame(() => {})];
    ownTimers++;
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    return timer + frame;
  };
  const before = ids();
  return () => ids() > before + 2;
}
