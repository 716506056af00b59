// The layer over the page that holds the bar, the card and outlines. It is built without markup or a style element,
// which a page's policy may forbid, and the page hears nothing of what is done in it.
import { hear, kit, later } from "./kit";
import { STYLE } from "./style";

const TEND_EVERY_MS = 250;
const INPUT = `pointerdown pointerup pointermove pointerover pointerout mousedown mouseup mousemove mouseover mouseout
  click auxclick dblclick contextmenu touchstart touchend keydown keypress keyup beforeinput input paste copy cut focus
  focusin blur focusout compositionstart compositionupdate compositionend`.split(/\s+/) as (keyof WindowEventMap)[];

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Events are stopped at the window, so a part's listener is called from there. */
const listeners = new WeakMap<Element, (event: Event) => void>();

function listenIn(part: Element, listen: (event: Event) => void): void {
  listeners.set(part, listen);
}

export function button(words: string, act: () => void, className = ""): HTMLButtonElement {
  const made = make("button", className, words);
  listenIn(made, ({ type }) => type === "click" && !made.disabled && act());
  return made;
}

/** A sheet must come from the window of the document that takes it. */
export function style(root: DocumentOrShadowRoot, view: typeof globalThis): void {
  const sheet = new view.CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
}

let built: { host: HTMLElement; root: ShadowRoot; layer: HTMLElement } | undefined;
let isTended = false;

function build(): NonNullable<typeof built> {
  // The page cannot have defined an element of this name.
  const host = document.createElement(`rote-overlay-${Math.random().toString(36).slice(2)}`);
  const root = host.attachShadow({ mode: "closed" });
  style(root, window);
  const layer = make("div", "layer");
  layer.popover = "manual";
  root.append(layer);
  kit.ownHosts.add(host);
  return { host, root, layer };
}

/** Keeps the layer in the page and on top. Outside a modal dialog it would take no input. */
function tend(): void {
  if (!built?.layer.childElementCount) {
    built?.host.remove();
    isTended = false;
    return;
  }
  const { host, layer } = built;
  const modal = kit.closest(kit.focused(), (outer) => outer.matches("dialog:modal"));
  const parent = modal ?? [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
  if (parent && host.parentNode !== parent) parent.append(host);
  if (host.isConnected && !layer.matches(":popover-open")) layer.showPopover();
  later(tend, TEND_EVERY_MS);
}

export function add(part: Element): void {
  if (built?.host.ownerDocument !== document) [built, isTended] = [build(), false];
  if (part.parentNode !== built.layer) built.layer.append(part);
  if (!isTended) {
    isTended = true;
    tend();
  }
}

/** Must come before the other listeners of this world, which are then spared the layer's events too. */
export function installLayer(): void {
  for (const type of INPUT) {
    hear(type, (event) => {
      if (!built || !event.composedPath().includes(built.host)) return;
      event.stopImmediatePropagation();
      // A click that a key made has no place.
      const isPointed = event instanceof MouseEvent && (event.type !== "click" || event.detail > 0);
      const part = isPointed ? built.root.elementFromPoint(event.clientX, event.clientY) : built.root.activeElement;
      // The page's field keeps the focus, and its menu stays open.
      if (type === "mousedown" && part?.closest(".bar")) event.preventDefault();
      if (part) listeners.get(part)?.(event);
    });
  }
}
