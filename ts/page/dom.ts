// The document as it is drawn: through shadow roots and slots.
import { remembered, rememberedOnce } from "./memo";

export type Root = Document | ShadowRoot;

const closedRoots = new WeakMap<Element, ShadowRoot>();

/** Takes closed shadow roots, which only the debugger can find. */
export function adoptRoots(...roots: ShadowRoot[]): void {
  for (const root of roots) closedRoots.set(root.host, root);
}

export function shadowOf(element: Element): ShadowRoot | null {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** Every element and root, with a shadow tree following its host. */
export const everything = rememberedOnce(() => {
  const elements: Element[] = [];
  const roots: Root[] = [];
  const visit = (root: Root): void => {
    roots.push(root);
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      elements.push(node as Element);
      const shadow = shadowOf(node as Element);
      if (shadow) visit(shadow);
    }
  };
  visit(document);
  lastRoots = roots.map((root) => new WeakRef(root));
  return { elements, roots };
});

let lastRoots: WeakRef<Root>[] = [new WeakRef(document)];

const knownRoots = (): Root[] => lastRoots.flatMap((root) => root.deref() ?? []).filter((root) => root.isConnected);

/**
 * Counts the elements, for Go to compare with the debugger's count. A quick count touches none of them, and misses
 * those in a shadow root that is new.
 */
export function census(quick: boolean): number {
  const roots = quick ? knownRoots() : everything().roots;
  return roots.reduce((sum, root) => sum + root.querySelectorAll("*").length, 0);
}

const trust = rememberedOnce(() => ({ known: false }));

/** Called when a census has just shown that there is no new root. It holds until the page may have changed. */
export function trustKnownRoots(): void {
  trust().known = true;
}

export function allRoots(): Root[] {
  return trust().known ? knownRoots() : everything().roots;
}

const places = rememberedOnce(() => new Map(everything().elements.map((element, at) => [element, at])));

export function inOrder(elements: Iterable<Element>): Element[] {
  const list = [...new Set(elements)];
  if (list.length < 2) return list;
  const place = places();
  return list.sort((a, b) => (place.get(a) ?? 0) - (place.get(b) ?? 0));
}

export function rootOf(node: Node): Root {
  return node.getRootNode() as Root;
}

/** The parent in the markup; for the top of a shadow tree, its host. */
export function markupParent(node: Node): Element | null {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** The parent as drawn: for slotted content, its slot. */
export function parentOf(node: Node): Element | null {
  const parent = node.parentNode;
  const shadow = parent instanceof Element ? shadowOf(parent) : null;
  if (!shadow) return markupParent(node);
  const slots = [...shadow.querySelectorAll("slot")];
  return slots.find((slot) => slot.assignedNodes().includes(node)) ?? markupParent(node);
}

export function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children: Node[] = [];
  for (let node = (shadowOf(element) ?? element).firstChild; node; node = node.nextSibling) children.push(node);
  return children;
}

export function childElements(element: Element): Element[] {
  return childrenOf(element).filter((node) => node instanceof Element);
}

export function descendants(element: Element, found: Element[] = []): Element[] {
  for (const child of childElements(element)) {
    found.push(child);
    descendants(child, found);
  }
  return found;
}

/** The element or its nearest ancestor that passes the test. */
export function closest(start: Element | null, test: (element: Element) => boolean): Element | null {
  for (let element = start; element; element = parentOf(element)) if (test(element)) return element;
  return null;
}

export function contains(outer: Element, inner: Element | null): boolean {
  return closest(inner, (element) => element === outer) !== null;
}

export function referenced(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute)?.trim();
  if (!ids) return [];
  const root = rootOf(element);
  return ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []);
}

export function isFrameOwner(element: Element): boolean {
  return element.matches("iframe,frame,object,embed");
}

export function focused(): Element | null {
  let active = document.activeElement;
  for (let inner = active; inner; inner = shadowOf(inner)?.activeElement ?? null) active = inner;
  return active;
}

export const styleOf = remembered((element: Element) => getComputedStyle(element));

/** The element's boxes; for one with no area of its own, those of what overflows it. */
export function boxesOf(element: Element): DOMRect[] {
  const solid = (box: DOMRect): boolean => box.width > 0 && box.height > 0;
  const own = [...element.getClientRects()].filter(solid);
  if (own.length) return own;
  const { display, overflow } = styleOf(element);
  if (display === "none" || (display !== "contents" && overflow !== "visible")) return [];
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    if (!(child instanceof Text)) return [];
    const range = document.createRange();
    range.selectNode(child);
    return [...range.getClientRects()].filter(solid);
  });
}

/** Hidden means no box, or visibility: hidden. A transparent element is visible. */
export const isVisible = remembered((element: Element): boolean => {
  if (!element.checkVisibility({ visibilityProperty: true })) {
    const { display, visibility } = styleOf(element);
    if (display !== "contents" || visibility !== "visible") return false;
  }
  const { width, height } = element.getBoundingClientRect();
  return (width > 0 && height > 0) || boxesOf(element).length > 0;
});

/** The innermost element at a point, going on from the host at which an outer look stopped. */
export function elementAt(x: number, y: number, from = document.elementFromPoint(x, y)): Element | null {
  const shadow = from && shadowOf(from);
  if (!shadow) return from;
  // Over slotted text elementFromPoint gives the host, while the list begins with what holds the slot.
  const inner = shadow.elementsFromPoint(x, y).find((element) => element !== from && contains(from, element));
  return inner ? elementAt(x, y, inner) : from;
}
