// Aiming at a given point of an element, or past it.

import { bringIntoView, reachesAnyPart, type Shot } from "./aim";
import { contains, elementAt } from "./dom";
import { brief } from "./state";
import type { Answer, Point } from "./types";

const isInWindow = ({ x, y }: Point): boolean => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;

/**
 * Gives nothing when the point is off the element, as it may be with other fonts than it was recorded with. A free
 * point, to which something is dragged, may be anywhere.
 */
export function aimAtOffset(element: Element, offset: Point, isFree: boolean): Shot | undefined {
  const place = (): Point => {
    const { x, y } = element.getBoundingClientRect();
    return { x: Math.ceil(x + offset.x), y: Math.ceil(y + offset.y) };
  };
  const under = (): Element | null => elementAt(place().x, place().y);
  const { width, height } = element.getBoundingClientRect();
  if (isFree && isInWindow(place())) return { point: place() };
  if (!isFree && (offset.x < 0 || offset.y < 0 || offset.x >= width - 1 || offset.y >= height - 1)) return undefined;
  if (reachesAnyPart(element, under())) return { point: place() };
  if (contains(under() ?? element, element) && isInWindow(place())) return undefined;

  bringIntoView(element);
  if (!isInWindow(place())) {
    scrollBy({ left: place().x - innerWidth / 2, top: place().y - innerHeight / 2, behavior: "instant" });
  }
  const cover = under();
  if (cover && (isFree || reachesAnyPart(element, cover))) return { point: place(), scrolled: true };
  return cover && contains(cover, element) ? undefined : { cover };
}

/** A point just outside the element, or else in a corner of the window. */
export function beside(element: Element): Answer {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const points = [
    { x, y: top - 2 },
    { x: right + 2, y },
    { x, y: bottom + 2 },
    { x: left - 2, y },
    { x: 0, y: 0 },
    { x: innerWidth - 1, y: innerHeight - 1 },
  ];
  const point = points.find((at) => isInWindow(at) && !contains(element, elementAt(at.x, at.y)));
  return point ? { status: "ok", point } : { status: "blocked", seen: `${brief(element)} fills the window` };
}
