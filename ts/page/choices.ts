// Choosing in a <select>, or in the popup of an ARIA combobox or listbox.
import { closest, contains, descendants, everything, isVisible, parentOf, referenced, styleOf } from "./dom";
import { handleOf } from "./handles";
import type { Found } from "./locate";
import { nameOf } from "./names";
import { roleOf } from "./roles";
import { brief } from "./state";
import { lineOf, shorten, tidy } from "./text";
import type { Answer, Choosing } from "./types";
import { announce } from "./typing";

export function isChooser(element: Element): boolean {
  return ["combobox", "listbox"].includes(roleOf(element)) || element.getAttribute("aria-haspopup") === "listbox";
}

function sample(names: string[]): string {
  const shown = names.slice(0, 12).map((name) => JSON.stringify(shorten(name, 40)));
  return names.length
    ? `it offers ${shown.join(", ")}${names.length > 12 ? ` and ${names.length - 12} more` : ""}`
    : "it offers none";
}

/** The first option that the value names in the given way. */
function optionBy(options: HTMLOptionElement[], value: string, by: Choosing["by"]): HTMLOptionElement | undefined {
  if (by === "index") return options[Number(value)];
  if (by === "label") return options.find(({ label, text }) => [tidy(label), tidy(text)].includes(tidy(value)));
  if (by !== "pattern") return options.find((option) => (by === "id" ? option.id : option.value) === value);
  // RE2 has its flags in front.
  const [, flags, source = ""] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(value) ?? [];
  try {
    const pattern = new RegExp(source, flags);
    return options.find(({ label }) => pattern.test(tidy(label)));
  } catch {
    return undefined;
  }
}

/** What Go must choose, and where, in the place of a click on an option of a closed <select>. */
export function optionOf(option: HTMLOptionElement): Answer {
  const select = option.closest("select");
  return select
    ? { status: "ok", done: true, handle: handleOf(select), value: `${option.index}` }
    : { status: "hidden" };
}

/** The popup of a <select> is the browser's own window, which takes no input from the debugger. */
export function selectNative(
  select: HTMLSelectElement,
  values: string[],
  begin: () => void,
  { by, mode }: Choosing = {},
): Answer {
  if (mode && !select.multiple) return { status: "invalid", seen: `${brief(select)} does not take several choices` };
  if (values.length !== 1 && !select.multiple)
    return { status: "invalid", seen: `${brief(select)} takes exactly one choice` };
  const options = [...select.options];
  const chosen = new Set<HTMLOptionElement>();
  for (const value of values) {
    const quoted = JSON.stringify(shorten(value, 80));
    let matches = options.filter((option) => tidy(option.label) === tidy(value));
    if (!matches.length) matches = options.filter((option) => option.value === value);
    if (by) matches = [optionBy(options, value, by) ?? []].flat();
    const usable = matches.filter((option) => !option.matches(":disabled"));
    if (!matches.length) {
      return {
        status: "missing",
        seen: `${brief(select)} has no option ${quoted}; ${sample(options.map(({ label }) => label))}`,
      };
    }
    if (!usable[0]) return { status: "blocked", seen: `the option ${quoted} of ${brief(select)} is disabled` };
    if (new Set(usable.map((option) => option.value)).size > 1) {
      const which = usable.map((option) => JSON.stringify(shorten(option.value, 40))).slice(0, 12);
      return {
        status: "ambiguous",
        seen: `${brief(select)} has several options ${quoted}, with the values ${which.join(", ")}`,
      };
    }
    chosen.add(usable[0]);
  }
  for (const option of mode ? options : []) {
    if (chosen.has(option) ? mode === "add" : option.selected) chosen.add(option);
    else chosen.delete(option);
  }
  begin();
  if (options.some((option) => option.selected !== chosen.has(option))) {
    if (select.multiple) for (const option of options) option.selected = chosen.has(option);
    else for (const option of chosen) option.selected = true;
    announce(select);
  }
  return { status: "ok", done: true };
}

const isOption = (element: Element): boolean => roleOf(element) === "option";

/** For a combobox that does not name its popup: the options that were on show before it was opened. */
const strangers = new WeakMap<Element, WeakSet<Element>>();

export function isOpen(chooser: Element): boolean {
  return roleOf(chooser) === "listbox" || chooser.getAttribute("aria-expanded") === "true";
}

export function noteStrangers(chooser: Element): void {
  const shown = isOpen(chooser)
    ? []
    : everything().elements.filter((element) => isOption(element) && isVisible(element));
  strangers.set(chooser, new WeakSet(shown));
}

function optionsOf(chooser: Element): Element[] {
  const parts = [chooser, ...descendants(chooser)];
  const popups = parts.flatMap((part) => [...referenced(part, "aria-controls"), ...referenced(part, "aria-owns")]);
  const own = [chooser, ...popups].flatMap((popup) => descendants(popup)).filter(isOption);
  if (own.some((option) => option.checkVisibility()) || roleOf(chooser) === "listbox") return [...new Set(own)];
  const others = strangers.get(chooser);
  const isStranger = (option: Element): boolean => {
    const list = closest(option, (outer) => roleOf(outer) === "listbox");
    return !!others?.has(option) || (list instanceof HTMLSelectElement && !contains(chooser, list));
  };
  return everything().elements.filter((element) => isOption(element) && !isStranger(element));
}

/** Some libraries give the role to a copy of a few options, in a box with no size, and none to those on show. */
export function isOffered(option: Element): boolean {
  const isShut = (outer: Element): boolean =>
    styleOf(outer).overflow === "hidden" &&
    (outer.clientWidth === 0 || outer.clientHeight === 0) &&
    styleOf(outer).display !== "inline";
  return isVisible(option) && !closest(parentOf(option), (outer) => roleOf(outer) === "listbox" && isShut(outer));
}

/** The floating box that holds the options. */
function popupOf(chooser: Element, option: Element | undefined): Element | null {
  const floats = (outer: Element): boolean => ["absolute", "fixed"].includes(styleOf(outer).position);
  const list = closest(option ?? null, (outer) => roleOf(outer) === "listbox");
  const popup = closest(list, floats);
  return popup && !contains(popup, chooser) ? popup : list;
}

let turnedAt = 0;

/** A long list may draw only the options in view, so each miss moves it on, once it has had time to draw. */
function turnPage(popup: Element): void {
  if (performance.now() - turnedAt < 40) return;
  turnedAt = performance.now();
  const pane = [popup, ...descendants(popup)].find(
    (part) =>
      part.clientHeight > 0 && part.scrollHeight > part.clientHeight + 1 && styleOf(part).overflowY !== "visible",
  );
  if (!pane) return;
  const isAtEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1;
  pane.scrollTo({ top: isAtEnd ? 0 : pane.scrollTop + pane.clientHeight * 0.8, behavior: "instant" });
}

export function findOption(chooser: Element, value: string): Found {
  const wanted = tidy(value);
  const all = optionsOf(chooser).filter((option) => option.checkVisibility() || isVisible(option));
  const popup = popupOf(chooser, all[0]);
  let options = all.filter(isOffered);
  if (!options.length && popup) {
    const isEntry = (part: Element): boolean =>
      !part.firstElementChild && isOffered(part) && !isOption(part) && lineOf(part).written !== "";
    options = descendants(popup).filter(isEntry);
  }
  let elements = options.filter((option) => nameOf(option) === wanted || lineOf(option).written === wanted);
  if (!elements.length) {
    elements = options.filter(
      (option) => (option.getAttribute("data-value") ?? option.getAttribute("value")) === value,
    );
  }
  if (elements.length) return { status: elements.length === 1 ? "ok" : "ambiguous", elements };
  const names = options.map((option) => nameOf(option) || lineOf(option).written);
  if (popup) turnPage(popup);
  return {
    status: "missing",
    elements,
    note: `${brief(chooser)} has no option ${JSON.stringify(shorten(value, 80))}; ${sample(names)}`,
  };
}

/** A second click on a chosen option of a list that takes several would take it out again. */
export function isAlreadyChosen(option: Element): boolean {
  const inMultiple = closest(option, (outer) => outer.getAttribute("aria-multiselectable") === "true");
  return inMultiple !== null && option.matches("[aria-selected=true],[aria-checked=true]");
}
