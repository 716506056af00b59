// How the extension's pages build what they show. Text is only ever text: nothing here parses markup.

type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;

export const $ = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

export function make<K extends keyof Tags>(tag: K, props: Partial<Tags[K]> = {}, ...children: Child[]): Tags[K] {
  const element = Object.assign(document.createElement(tag), props);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

/** Writing the same text again would end a selection, and have a screen reader repeat it. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Text between backticks is a command. */
export const withCode = (text: string): (Node | string)[] =>
  text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

/** Rote's messages begin small and have no full stop. */
export const sentence = (text: string): string =>
  text.replace(/^./, (first) => first.toUpperCase()) + (/[.?!…]$/.test(text) ? "" : ".");

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export interface View<T> {
  root: HTMLElement;
  update?(item: T): void;
}

/** Keeps one view for each key, so that focus and what has been typed outlast an update. */
export function listOf<T>(parent: HTMLElement, keyOf: (item: T) => string, create: (item: T) => View<T>) {
  let views = new Map<string, View<T>>();
  return (items: T[]): void => {
    const next = new Map(items.map((item) => [keyOf(item), views.get(keyOf(item)) ?? create(item)]));
    for (const [key, { root }] of views) {
      if (next.has(key)) continue;
      // The keyboard goes on from where the view was.
      if (root.contains(document.activeElement)) parent.closest<HTMLElement>("[tabindex]")?.focus();
      root.remove();
    }
    views = next;
    for (const [at, item] of items.entries()) {
      const view = next.get(keyOf(item)) as View<T>;
      if (parent.children[at] !== view.root) parent.insertBefore(view.root, parent.children[at] ?? null);
      view.update?.(item);
    }
  };
}
