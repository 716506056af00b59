// The execution viewer. The server has rendered every moment, and this only chooses what is shown.

import { on } from "./shell/dom.ts";

const all = <T extends HTMLElement = HTMLElement>(selector: string) => [...document.querySelectorAll<T>(selector)];

const links = all<HTMLAnchorElement>(".timeline [data-goto]");
const tabs = all("[role=tab]");
let current = links.findIndex((link) => link.ariaCurrent) + 1;

/** Scrolls a list, and never the page, until an item of it shows. */
function reveal(item: HTMLElement, list: HTMLElement | null) {
  if (!list) return;
  const [inner, outer] = [item.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollTop += Math.min(0, inner.top - outer.top - 40) + Math.max(0, inner.bottom - outer.bottom + 8);
  list.scrollLeft += Math.min(0, inner.left - outer.left - 8) + Math.max(0, inner.right - outer.right + 8);
}

function sift() {
  const sieve = document.querySelector<HTMLElement>(".sieve");
  const [text, ofMoment, troubles] = sieve?.querySelectorAll("input") ?? [];
  const panel = document.querySelector("[role=tabpanel]:not([hidden])");
  const rows = [...(panel?.querySelectorAll<HTMLElement>("[data-moment]") ?? [])];
  const words = text?.value.toLowerCase() ?? "";
  for (const row of rows) {
    const isNow = row.dataset.moment === String(current);
    row.classList.toggle("now", isNow);
    row.hidden =
      (ofMoment?.checked && !isNow) ||
      (troubles?.checked && !("trouble" in row.dataset)) ||
      !row.textContent.toLowerCase().includes(words);
  }
  sieve?.toggleAttribute("hidden", rows.length === 0);
  panel?.querySelector("[data-sifted]")?.toggleAttribute("hidden", !rows.length || rows.some((row) => !row.hidden));
}

function show(number: number) {
  const link = links[number - 1];
  if (!link) return;
  current = number;
  for (const other of links) {
    other.ariaCurrent = other === link ? "step" : null;
    other.tabIndex = other === link ? 0 : -1;
  }
  for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== String(number);
  const frames = all(".filmstrip [data-goto]");
  const frame = frames.find((other) => Number(other.dataset.goto) >= number);
  for (const other of frames) other.classList.toggle("now", other === frame);
  if (frame) reveal(frame, frame.parentElement);
  reveal(link, link.parentElement);
  sift();
}

function go(number: number) {
  show(number);
  const link = links[current - 1];
  link?.focus({ preventScroll: true });
  history.replaceState(null, "", link?.href);
}

function showTab(chosen: HTMLElement | undefined) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls") ?? "")?.toggleAttribute("hidden", tab !== chosen);
  }
  sift();
}

function toggleBefore() {
  const button = document.querySelector("[data-panel]:not([hidden]) [data-before]");
  if (button) button.ariaPressed = String(button.ariaPressed !== "true");
}

on("click", "[data-goto]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Number(link.dataset.goto));
});
on("click", "[data-before]", toggleBefore);
on("click", "[role=tab]", showTab);
on("input", ".sieve", sift);

on("keydown", "[role=tab]", (tab, event) => {
  const at = tabs.indexOf(tab);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  showTab(tabs.at(to));
  tabs.at(to)?.focus();
});

on("keydown", "body", (body, event) => {
  const target = event.target as Element;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, video")) return;
  if (event.key === "b") return toggleBefore();
  // Elsewhere the arrows are left to scroll.
  const isInTimeline = target === body || target.closest(".timeline");
  const arrows = isInTimeline ? { ArrowUp: current - 1, ArrowDown: current + 1, Home: 1, End: links.length } : {};
  const to = ({ k: current - 1, j: current + 1, ...arrows } as Record<string, number | undefined>)[event.key];
  if (to === undefined || links.length === 0) return;
  event.preventDefault();
  go(to);
});

show(current);
showTab(tabs.find((tab) => tab.querySelector(".bad")) ?? tabs[0]);
