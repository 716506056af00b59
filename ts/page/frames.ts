// This document's side of its child frames.
import { elementAt, isVisible, styleOf } from "./dom";
import { arm } from "./guard";
import { Shield } from "./pointer";
import { brief } from "./state";
import { selectorFor } from "./suggest";
import type { Answer, Point } from "./types";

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

/** Gives a point of a child frame as a point of this document, and checks that nothing here covers it. */
export function passThrough(frameId: string, inner: Point, shield: boolean): Answer {
  const owner = visibleOwner(frameId);
  if (!(owner instanceof HTMLElement)) return { status: "blocked", seen: "its frame is hidden" };
  const box = owner.getBoundingClientRect();
  const style = styleOf(owner);
  const point = {
    x: box.x + (owner.clientLeft + Number.parseFloat(style.paddingLeft) + inner.x) * (box.width / owner.offsetWidth),
    y: box.y + (owner.clientTop + Number.parseFloat(style.paddingTop) + inner.y) * (box.height / owner.offsetHeight),
  };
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
