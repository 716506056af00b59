// Scrolling, and putting the page back as it was after a picture.
import { closest, everything, isVisible, styleOf } from "./dom";
import { nextFrame } from "./signals";
import type { Box, Scroll } from "./types";

const windowScroller = (): Element => document.scrollingElement ?? document.documentElement;

const overflows = (element: Element): boolean =>
  element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;

const scrolls = (element: Element): boolean =>
  element !== document.documentElement &&
  /auto|scroll/.test(styleOf(element).overflow) &&
  overflows(element) &&
  !isViewportBody(element);

/** The body's overflow belongs to the window, unless the root has one of its own. */
const isViewportBody = (element: Element): boolean =>
  element === document.body && styleOf(document.documentElement).overflow === "visible";

/** Many applications keep the window still, and scroll their main pane. */
function mainScroller(): Element {
  if (overflows(windowScroller())) return windowScroller();
  const area = (element: Element): number => element.clientWidth * element.clientHeight;
  const panes = everything().elements.filter(
    (element) => area(element) > (innerWidth * innerHeight) / 4 && scrolls(element) && isVisible(element),
  );
  return panes.sort((a, b) => area(b) - area(a))[0] ?? windowScroller();
}

export function scrollerOf(element?: Element): Element {
  return element ? (closest(element, scrolls) ?? windowScroller()) : mainScroller();
}

export function positionOf(scroller: Element): Record<string, number> {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller;
  return {
    x: Math.round(scrollLeft),
    y: Math.round(scrollTop),
    maxX: scrollWidth - clientWidth,
    maxY: scrollHeight - clientHeight,
  };
}

export async function scroll({ to, x = 0, y = 0 }: Scroll, within?: Element): Promise<Record<string, number>> {
  const scroller = to === "point" ? (within ?? windowScroller()) : scrollerOf(within);
  const from = to === "point" ? { scrollLeft: 0, scrollTop: 0 } : scroller;
  const top = to === "top" ? 0 : to === "bottom" ? scroller.scrollHeight : from.scrollTop + y;
  scroller.scrollTo({ left: from.scrollLeft + x, top, behavior: "instant" });
  await nextFrame();
  return positionOf(scroller);
}

export function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/** The window, as a box of the document, and the whole document. */
export function extent(): { view: Box; page: Box; pixelRatio: number } {
  const { scrollWidth, scrollHeight } = windowScroller();
  return {
    view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width: Math.max(scrollWidth, 1), height: Math.max(scrollHeight, innerHeight) },
    pixelRatio: devicePixelRatio,
  };
}

let kept: { size: string; places: [Element, number, number][] } | undefined;

export function keepView(): void {
  const scrollers = [windowScroller(), ...everything().elements.filter(overflows)];
  kept = {
    size: `${innerWidth} ${innerHeight}`,
    places: scrollers.map((part) => [part, part.scrollLeft, part.scrollTop]),
  };
}

/** Reports whether all is as it was. */
export async function restoreView(): Promise<boolean> {
  const view = kept;
  kept = undefined;
  if (!view) return false;
  const hasMoved = ([part, left, top]: [Element, number, number]): boolean =>
    part.isConnected && (Math.abs(part.scrollLeft - left) > 1 || Math.abs(part.scrollTop - top) > 1);
  const isResized = (): boolean => view.size !== `${innerWidth} ${innerHeight}`;
  // The window gets its size back a moment after a picture of the whole page.
  for (let frames = 0; frames < 10 && isResized(); frames++) await nextFrame();
  for (const [part, left, top] of view.places.filter(hasMoved)) part.scrollTo({ left, top, behavior: "instant" });
  return !isResized() && !view.places.some(hasMoved);
}
