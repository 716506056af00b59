/** Makes an element whose children are nodes, or text that stays text. */
export function make<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, ...children: (Node | string)[]) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Parses HTML that the server has rendered, and so escaped. */
export function rendered(html: string): DocumentFragment {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** Listens for an event in any element that matches, now or later. */
export function on<K extends keyof DocumentEventMap>(
  type: K,
  selector: string,
  listener: (element: HTMLElement, event: DocumentEventMap[K]) => void,
) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest<HTMLElement>(selector);
    if (element) listener(element, event);
  });
}

/** Puts a notice at the top of the page in place of any other, or with no text takes it away. */
export function announce(tone: string, text: string) {
  document.getElementById("notices")?.replaceChildren(...(text ? [make("p", `notice ${tone}`, text)] : []));
}
