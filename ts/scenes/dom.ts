// What the scripts of scenes use in their pages.

/** The request is synchronous, so that the site has every report, in order, by the time that the run has ended. */
export function report(what: unknown): void {
  const request = new XMLHttpRequest();
  request.open("POST", "/report", false);
  request.send(String(what));
}

export function $<T extends HTMLElement = HTMLInputElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function listen<K extends keyof HTMLElementEventMap>(
  id: string,
  type: K,
  handle: (event: HTMLElementEventMap[K]) => void,
  options?: AddEventListenerOptions,
): void {
  $<HTMLElement>(id).addEventListener(type, handle, options);
}

export function add(markup: string, to: Element = document.body): void {
  to.insertAdjacentHTML("beforeend", markup);
}

export function shadow(host: Element, mode: ShadowRootMode, markup: string): ShadowRoot {
  const root = host.attachShadow({ mode });
  root.innerHTML = markup;
  return root;
}

export function reportClicks(root: EventTarget = window): void {
  root.addEventListener("click", (event) => {
    const id = (event.composedPath()[0] as Element).closest("[id]")?.id ?? "the page";
    report(event.isTrusted ? id : `untrusted ${id}`);
  });
}
