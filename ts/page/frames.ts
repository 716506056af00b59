// This document's side of its child frames.
import { elementAt, isVisible, parentOf, styleOf } from "./dom";
import { arm } from "./guard";
import { Shield } from "./pointer";
import { brief } from "./state";
import { selectorFor } from "./suggest";
import type { Answer, Box, Point } from "./types";

const owners = new Map<string, WeakRef<Element>>();
const frameIds = new WeakMap<Element, string>();

/** Takes the element that holds a frame, which only the debugger can tell. */
export function adoptFrame(frameId: string, owner: Element): void {
  owners.set(frameId, new WeakRef(owner));
  frameIds.set(owner, frameId);
}

export function frameIdOf(owner: Element): string | undefined {
  return frameIds.get(owner);
}

export function visibleOwner(frameId: string): Element | undefined {
  const owner = owners.get(frameId)?.deref();
  return owner?.isConnected && isVisible(owner) ? owner : undefined;
}

export function frameSelector(frameId: string): string {
  const owner = visibleOwner(frameId);
  return owner ? selectorFor(owner) : "";
}

/** How the element is turned and stretched, by itself and by its ancestors. */
function distortionOf(element: Element): DOMMatrix {
  const matrix = new DOMMatrix();
  for (let outer: Element | null = element; outer; outer = parentOf(outer)) {
    const { rotate, scale, transform } = styleOf(outer);
    const [wide = 1, high = wide] = scale === "none" ? [] : scale.split(" ").map(Number);
    const angle = /^\S+deg$/.test(rotate) ? Number.parseFloat(rotate) : 0;
    matrix.preMultiplySelf(new DOMMatrix().rotate(angle).scale(wide, high).multiply(new DOMMatrix(transform)));
  }
  return matrix;
}

/** Works from the frame's middle, which is the middle of its bounding box however it is turned. */
function outerPoint(owner: HTMLElement, inner: Point): Point {
  const { a, b, c, d } = distortionOf(owner);
  const { offsetWidth: width, offsetHeight: height } = owner;
  const style = styleOf(owner);
  const x = owner.clientLeft + Number.parseFloat(style.paddingLeft) + inner.x - width / 2;
  const y = owner.clientTop + Number.parseFloat(style.paddingTop) + inner.y - height / 2;
  // Measuring against the box takes in any zoom too.
  const box = owner.getBoundingClientRect();
  return {
    x: box.x + box.width * (0.5 + (a * x + c * y) / (Math.abs(a * width) + Math.abs(c * height))),
    y: box.y + box.height * (0.5 + (b * x + d * y) / (Math.abs(b * width) + Math.abs(d * height))),
  };
}

/** Gives boxes of a child frame as boxes of this document. */
export function outerBoxes(frameId: string, boxes: Box[]): Box[] {
  const owner = visibleOwner(frameId);
  if (!(owner instanceof HTMLElement)) return boxes;
  return boxes.map(({ x, y, width, height }) => {
    const [from, to] = [outerPoint(owner, { x, y }), outerPoint(owner, { x: x + width, y: y + height })];
    return {
      x: Math.min(from.x, to.x),
      y: Math.min(from.y, to.y),
      width: Math.abs(to.x - from.x),
      height: Math.abs(to.y - from.y),
    };
  });
}

/** Gives a point of a child frame as a point of this document, and checks that nothing here covers it. */
export function passThrough(frameId: string, inner: Point, shield: boolean): Answer {
  const owner = visibleOwner(frameId);
  if (!(owner instanceof HTMLElement)) return { status: "blocked", seen: "its frame is hidden" };
  const point = outerPoint(owner, inner);
  const hit = elementAt(point.x, point.y);
  if (hit !== owner) {
    return {
      status: "blocked",
      point,
      seen: hit ? `its frame is covered by ${brief(hit)}` : "its frame lies outside the window",
    };
  }
  if (shield) arm(new Shield());
  return { status: "ok", point };
}
