// Outlining an element, and having the person point at one.
import { hear, kit, operated, pointedAt, swallow } from "./kit";
import { add, make } from "./layer";

const MARGIN = 3;

/** Draws a box around an element, wherever that moves, until the returned function is called. */
export function outline(element: () => Element | null): () => void {
  const box = make("div", "outline");
  const follow = (): void => {
    if (!box.parentNode) return;
    const around = element();
    box.hidden = !around?.isConnected;
    if (around) {
      const { x, y, width, height } = around.getBoundingClientRect();
      const sides = { left: x - MARGIN, top: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN };
      for (const [side, pixels] of Object.entries(sides)) box.style.setProperty(side, `${pixels}px`);
    }
    requestAnimationFrame(follow);
  };
  add(box);
  follow();
  return () => box.remove();
}

let pointing: { over: Element | null; picked: (element: Element | null) => void; erase: () => void } | undefined;
/** Set from the press that picks until the next one, as the rest of that click is not the page's either. */
let isSpent = false;

/** Calls back with the element that the person presses, or with null after Escape. */
export function point(picked: (element: Element | null) => void): void {
  stopPointing();
  pointing = { over: null, picked, erase: outline(() => pointing?.over ?? null) };
}

export function stopPointing(): void {
  pointing?.erase();
  pointing = undefined;
}

function end(element: Element | null): void {
  const picked = pointing?.picked;
  stopPointing();
  picked?.(element);
}

/** An icon or a word in a button stands for the button. In a card that can be clicked, it stands for itself. */
function meant(event: MouseEvent): Element | null {
  const hit = pointedAt(event);
  if (!hit || hit.matches("html,body,iframe,frame")) return null;
  const control = operated(hit);
  return control && (kit.isControl(control) || !kit.textOf(hit)) ? control : hit;
}

export function installPointing(): void {
  hear("pointermove", (event) => {
    if (pointing) pointing.over = meant(event);
  });
  hear("pointerout", ({ relatedTarget }) => {
    if (pointing && (!relatedTarget || relatedTarget instanceof HTMLIFrameElement)) pointing.over = null;
  });
  hear("pointerdown", (event) => {
    // Rote's own click, which its guard has counted as delivered, must reach the page.
    if (kit.armedWatch()) end(null);
    isSpent = pointing !== undefined;
    if (!isSpent) return;
    swallow(event);
    const element = event.button === 0 && meant(event);
    if (element) end(element);
  });
  for (const type of ["mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"] as const) {
    hear(type, (event) => isSpent && swallow(event));
  }
  hear("keydown", (event) => {
    isSpent = false;
    if (kit.armedWatch()) end(null);
    if (!pointing || event.key !== "Escape") return;
    swallow(event);
    end(null);
  });
}
