// The runtime's own functions, which it has left on the global `rote`.
import type { kit as lent } from "../page/kit";
import type { Point } from "../page/types";

declare const rote: { kit: typeof lent; overlay?: unknown };

export const runtime = rote;
export const { kit } = rote;

const listeners: [string, (event: Event) => void][] = [];

/** Listens before the page does, to what a person did and no script. */
export function hear<K extends keyof WindowEventMap>(type: K, listen: (event: WindowEventMap[K]) => void): void {
  const listener = (event: Event): void => {
    if (event.isTrusted) afresh(() => listen(event as WindowEventMap[K]));
  };
  listeners.push([type, listener]);
  addEventListener(type, listener, true);
}

const rewriting = new MutationObserver(keepListening);

/** document.open() drops the window's listeners, and a popup's first page takes over the window of its blank one. */
export function keepListening(): void {
  for (const [type, listener] of listeners) addEventListener(type, listener, true);
  rewriting.observe(document, { childList: true });
}

/** The runtime's caches hold only while the page stands still. */
export function afresh<T>(look: () => T): T {
  kit.forget();
  try {
    return look();
  } finally {
    kit.forget();
  }
}

/** Runs after the page has had the event. It takes no timer, since the runtime counts those as the page's. */
export function later(look: () => void, delay = 0): void {
  scheduler.postTask(() => afresh(look), { delay, priority: "user-blocking" });
}

export function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** An event's path ends at the host of a closed shadow root. */
export function pointedAt(event: MouseEvent): Element | null {
  const [first] = event.composedPath();
  return first instanceof Element ? kit.elementAt(event.clientX, event.clientY, first) : null;
}

export const distance = (from: Point, to: Point): number => Math.hypot(to.x - from.x, to.y - from.y);

/** The innermost box around an element that is drawn over the page, as a menu or a calendar is. */
export function floatingBox(element: Element): Element | null {
  return kit.closest(element, (outer) => ["absolute", "fixed"].includes(getComputedStyle(outer).position));
}

const MAX_GAP = 24;

/** Whether a floating box stands by an element, as one that the element has opened would. */
export function hangsFrom(box: Element, anchor: Element): boolean {
  if (!kit.isVisible(anchor) || kit.contains(box, anchor)) return false;
  const [a, b] = [box.getBoundingClientRect(), anchor.getBoundingClientRect()];
  return Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) <= MAX_GAP;
}

/** What a press on an element is meant for: the button around an icon. */
export function operated(element: Element): Element | null {
  const isLabel = (outer: Element): boolean => outer instanceof HTMLLabelElement && outer.control !== null;
  return (
    kit.closest(element, (outer) => kit.isControl(outer) || isLabel(outer) || outer.hasAttribute("aria-haspopup")) ??
    kit.closest(element, kit.looksClickable)
  );
}
