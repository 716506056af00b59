// Finding a point at which the pointer reaches an element.
import { boxesOf, closest, contains, elementAt, parentOf, styleOf } from "./dom";
import { labelsOf } from "./names";
import { isControl } from "./roles";
import { nextFrame } from "./signals";
import { brief } from "./state";
import { excerpt } from "./text";
import type { Point } from "./types";

/** Whether input on `hit` is input on the element. */
export type Reaches = (element: Element, hit: Element | null) => boolean;

export const reaches: Reaches = (element, hit) => {
  if (!hit) return false;
  const control = closest(hit, (outer) => outer === element || isControl(outer));
  if (contains(element, hit)) {
    // A click on a row or a label must not land on a button or link that stands in it, unless that is all it holds.
    if (control === element || !control || isControl(element)) return true;
    return element instanceof HTMLLabelElement
      ? control === element.control
      : excerpt(control, 80) === excerpt(element, 80);
  }
  // The text or icon of a control often lets the pointer through to the control.
  if (!isControl(element) && styleOf(element).pointerEvents === "none") {
    return hit === closest(element, (outer) => styleOf(outer).pointerEvents !== "none") && !hit.matches("html,body");
  }
  return labelsOf(element).some((label) => contains(label, hit) && (!control || !contains(label, control)));
};

/** A field also counts as clear under its own decoration, such as a placeholder laid over it. */
export const reachesField: Reaches = (element, hit) => {
  if (!hit || reaches(element, hit)) return hit !== null;
  const wrapper = parentOf(parentOf(element) ?? element);
  const own = element.getBoundingClientRect();
  return (
    !!wrapper && contains(wrapper, hit) && !isControl(hit) && hit.getBoundingClientRect().height <= own.height * 2 + 8
  );
};

/** A combobox often lies under the text of its own choice. An icon there might clear it, so that does not count. */
export const reachesToClick: Reaches = (element, hit) =>
  reaches(element, hit) ||
  (hit !== null &&
    element.matches("input[role=combobox]") &&
    reachesField(element, hit) &&
    excerpt(hit, 10).length > 1);

export const reachesAnyPart: Reaches = (element, hit) => contains(element, hit) || reaches(element, hit);

const FRACTIONS = [0.5, 0.3, 0.7, 0.15, 0.85, 0, 1];

function* pointsOn(element: Element): Generator<Point> {
  const boxes = boxesOf(element).slice(0, 8);
  const along = (from: number, to: number, size: number, fraction: number): number | undefined => {
    const [low, high] = [Math.max(from, 0), Math.min(to, size)];
    if (high <= low) return undefined;
    // Chrome rounds a pointer's place, so stay on whole pixels and off the very edge.
    return high - low < 4 ? (low + high) / 2 : Math.round(low + 1.5 + (high - low - 3.5) * fraction);
  };
  for (const down of FRACTIONS) {
    for (const across of FRACTIONS) {
      for (const box of boxes) {
        const x = along(box.left, box.right, innerWidth, across);
        const y = along(box.top, box.bottom, innerHeight, down);
        if (x !== undefined && y !== undefined) yield { x, y };
      }
    }
  }
}

export interface Shot {
  point?: Point;
  /** What was in the way, when there is no point. */
  cover?: Element | null;
  scrolled?: boolean;
}

function shoot(element: Element, test: Reaches): Shot {
  let cover: Element | null | undefined;
  let second: Point | undefined;
  for (const point of pointsOn(element)) {
    const hit = elementAt(point.x, point.y);
    if (!test(element, hit)) cover ??= hit;
    // A control may hold others, as a tab holds its close button.
    else if (!contains(element, hit) || !isControl(element) || closest(hit, isControl) === element) return { point };
    else second ??= point;
  }
  return second ? { point: second } : { cover };
}

const ALIGNMENTS: ScrollLogicalPosition[] = ["center", "end", "start"];

export function bringIntoView(element: Element, attempt = 0): void {
  const position = ALIGNMENTS[attempt % ALIGNMENTS.length];
  element.scrollIntoView({ block: position, inline: position, behavior: "instant" });
}

/** Finds a clear point, scrolling if it must: to the middle, to each edge, then to the places between. */
export function aimAt(element: Element, test: Reaches): Shot {
  const first = shoot(element, test);
  if (first.point) return first;
  const scrollers: [Element, number, number][] = [];
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    if (outer.scrollHeight > outer.clientHeight || outer.scrollWidth > outer.clientWidth) {
      scrollers.push([outer, outer.scrollLeft, outer.scrollTop]);
    }
  }
  let { cover } = first;
  for (const [attempt, part] of [0, 0, 0, -0.35, 0.35, -0.2, 0.2].entries()) {
    bringIntoView(element, part ? 0 : attempt);
    for (const [scroller] of part ? scrollers : []) {
      const before = scroller.scrollTop;
      scroller.scrollBy({ top: Math.min(scroller.clientHeight, innerHeight) * part, behavior: "instant" });
      if (scroller.scrollTop !== before) break;
    }
    const shot = shoot(element, test);
    if (shot.point) return { ...shot, scrolled: true };
    cover ??= shot.cover;
  }
  // Leave the page as it was, or it would jump about for as long as the cover stays.
  for (const [scroller, left, top] of scrollers) scroller.scrollTo({ left, top, behavior: "instant" });
  return { cover };
}

export function whyUnreachable(element: Element, { cover }: Shot): string {
  if (!cover) return `${brief(element)} lies outside the window and cannot be scrolled into it`;
  if (contains(element, cover)) return `${brief(element)} is filled by other controls, such as ${brief(cover)}`;
  if (contains(cover, element)) return `${brief(element)} is clipped away or takes no pointer input`;
  return `${brief(element)} is covered by ${brief(cover)}`;
}

const GEOMETRY =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|padding|offsetD)|width$|height$/i;

/** Whether the element is on its way somewhere. A long or endless animation is not worth waiting for. */
export function isAnimated(element: Element): boolean {
  const moves = ({ playState, effect }: Animation): boolean => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect)) return false;
    const { endTime, localTime } = effect.getComputedTiming();
    if (!(Number(endTime) - Number(localTime) < 2000)) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => GEOMETRY.test(property)));
  };
  return closest(element, (outer) => outer.getAnimations().some(moves)) !== null;
}

export function placeOf(element: Element): string {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x, y, width, height].join();
}

/** Waits, not for long, until two frames show the element in the same place. It sees motion made by script. */
export async function standStill(element: Element): Promise<void> {
  const until = performance.now() + 600;
  let [place, still] = ["", 0];
  while (still < 2 && element.isConnected && performance.now() < until) {
    await nextFrame();
    const now = placeOf(element);
    [place, still] = [now, now === place ? still + 1 : 0];
  }
}
