// Whether the page is still being built, which is no time to look for a stand-in for a missing element.
import { allRoots } from "./dom";

let observer: MutationObserver | undefined;
let stirredAt = 0;

/** A clock's text and an animation's styles change for ever, and bring no element. */
function onChanges(records: MutationRecord[]): void {
  const isElement = (node: Node): boolean => node instanceof Element;
  const counts = ({ type, addedNodes, removedNodes }: MutationRecord): boolean =>
    type === "attributes" || [...addedNodes].some(isElement) || [...removedNodes].some(isElement);
  if (records.some(counts)) stirredAt = performance.now();
}

/** The milliseconds since an element last came or went. The first call begins the watch. */
export function calmFor(): number {
  if (!observer) {
    observer = new MutationObserver(onChanges);
    stirredAt = performance.now();
    for (const root of allRoots()) {
      observer.observe(root, { subtree: true, childList: true, attributeFilter: ["hidden", "open", "aria-busy"] });
    }
  }
  return Math.round(performance.now() - stirredAt);
}

export function endCalmWatch(): void {
  observer?.disconnect();
  observer = undefined;
}
