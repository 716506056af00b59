// Numbers by which Go names an element between calls.
import type { Handle } from "./types";

const elements = new Map<Handle, Element>();
const handles = new Map<Element, Handle>();
let last = 0;
let sweepAt = 10_000;

/** Lets go of the elements that have left the page. A weak reference to each would cost more than this. */
function sweep(): void {
  for (const element of handles.keys()) if (!element.isConnected) retire(element);
  sweepAt = Math.max(sweepAt, elements.size * 2);
}

export function handleOf(element: Element): Handle {
  let handle = handles.get(element);
  if (!handle) {
    if (elements.size >= sweepAt) sweep();
    handle = ++last;
    handles.set(element, handle);
    elements.set(handle, element);
  }
  return handle;
}

/** The element's handle leads nowhere from now on, and it gets a new one. */
export function retire(element: Element): void {
  elements.delete(handles.get(element) ?? 0);
  handles.delete(element);
}

/** The element, if it is still in the document. */
export function held(handle: Handle): Element | null {
  const element = elements.get(handle);
  return element?.isConnected ? element : null;
}
