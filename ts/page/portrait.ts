// The scene of an element that a macro is taught to use. The fields of one form mostly share one.
import { everything } from "./dom";
import { markOf } from "./mark";
import { boxOf, sceneElement, sceneOf } from "./scene";
import { observeAll } from "./signals";
import type { Scene } from "./types";

interface Portrait {
  scene: Scene;
  /** Where each element on show is in the scene. */
  places: Map<Element | undefined, number>;
  /** The count of elements, which grows with a new shadow root too. */
  size: number;
  watch: MutationObserver;
}

/** It is kept for as long as the markup stays as it was. */
let latest: Portrait | undefined;

function drop(): void {
  latest?.watch.disconnect();
  latest = undefined;
}

/** A style such as :checked may rearrange a page with no change of markup. That moves the element or resizes the root. */
function reused(root: Element, element: Element): Scene | undefined {
  const at = latest?.places.get(element);
  if (!latest || at === undefined || latest.watch.takeRecords().length) return undefined;
  const { scene, size } = latest;
  const standsStill = (inner: Element, place: number): boolean => `${scene.nodes[place]?.box}` === `${boxOf(inner)}`;
  const holds = size === everything().elements.length && standsStill(root, 0) && standsStill(element, at);
  return holds ? { ...scene, url: location.href, located: [at], mark: markOf(element) } : undefined;
}

function taken(root: Element, element: Element): Scene {
  drop();
  const scene = sceneOf(root, [element], "");
  const places = new Map(scene.nodes.flatMap(({ hidden }, at) => (hidden ? [] : [[sceneElement(at), at] as const])));
  latest = { scene, places, size: everything().elements.length, watch: new MutationObserver(drop) };
  observeAll(latest.watch);
  return scene;
}

/** Gives the scene as one text, unless the page has more elements than there is time for. */
export function portraitOf(element: Element, maxElements: number): string | undefined {
  const root = document.body ?? document.documentElement;
  if (!root || everything().elements.length > maxElements) return undefined;
  return JSON.stringify(reused(root, element) ?? taken(root, element));
}
