// Numbers by which Go names an element between calls. They do not keep it alive.
import type { Handle } from "./types";

const elements = new Map<Handle, WeakRef<Element>>();
const handles = new WeakMap<Element, Handle>();
const collected = new FinalizationRegistry<Handle>((handle) => elements.delete(handle));
let last = 0;

export function handleOf(element: Element): Handle {
  let handle = handles.get(element);
  if (!handle) {
    handle = ++last;
    handles.set(element, handle);
    elements.set(handle, new WeakRef(element));
    collected.register(element, handle);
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
  const element = elements.get(handle)?.deref();
  return element?.isConnected ? element : null;
}
