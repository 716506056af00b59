// What kind of control an element is, and the state it is in.
import { closest, descendants, isVisible, parentOf, styleOf } from "./dom";
import { rememberedOnce } from "./memo";
import { nameOf } from "./names";
import { isControl, isEditingHost, roleOf, words } from "./roles";
import { excerpt, shorten } from "./text";

const TYPED_INPUTS = words("text search email url tel password number");
const SET_INPUTS = words("date time datetime-local month week range color");
const CHECKABLE = words("checkbox radio switch menuitemcheckbox menuitemradio");

export type TextField = HTMLInputElement | HTMLTextAreaElement;

export function isTextField(element: Element | null): element is TextField {
  return (
    element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && TYPED_INPUTS.has(element.type))
  );
}

/** An input that takes its value whole, not as a run of keys. */
export function isPicker(element: Element): boolean {
  return element instanceof HTMLInputElement && SET_INPUTS.has(element.type);
}

export function isEditable(element: Element): boolean {
  return isTextField(element) || isPicker(element) || isEditingHost(element);
}

export function isCheckable(element: Element): boolean {
  return isNativeToggle(element) || CHECKABLE.has(roleOf(element)) || element.hasAttribute("aria-pressed");
}

export function isNativeToggle(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

export function isChecked(element: Element): boolean {
  if (isNativeToggle(element)) return element.checked;
  return (element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed")) === "true";
}

/** A "show password" button makes a plain field of one, or puts one in its place, which is no less secret. */
const secrets = new Set<HTMLInputElement>();
const MAX_SECRETS = 100;

/** The fields, of any kind, that a saved secret has been typed into. */
const marked = new WeakSet<Element>();

export function markSecret(field: Element): void {
  marked.add(field);
  if (field instanceof HTMLInputElement) remember(field);
}

function remember(field: HTMLInputElement): void {
  if (secrets.size >= MAX_SECRETS) for (const old of secrets) if (!old.isConnected) secrets.delete(old);
  secrets.add(field);
}

export function isSecret(element: Element): boolean {
  if (marked.has(element)) return true;
  if (!(element instanceof HTMLInputElement)) return false;
  if (secrets.has(element)) return true;
  const isMasked = !["", "none"].includes(styleOf(element).getPropertyValue("-webkit-text-security"));
  const standsIn = (old: HTMLInputElement): boolean =>
    old.value !== "" && old.value === element.value && !isVisible(old);
  if (!isMasked && !element.matches("[type=password i], [autocomplete*=password i]") && ![...secrets].some(standsIn)) {
    return false;
  }
  remember(element);
  return true;
}

/** What stands inside a disabled control, or labels one, is disabled too. */
export function isDisabled(element: Element): boolean {
  const refusing = (outer: Element): boolean =>
    outer.getAttribute("aria-disabled") === "true" ||
    (outer.localName !== "fieldset" && outer.matches(":disabled")) ||
    (outer instanceof HTMLLabelElement && !isControl(element) && (outer.control?.matches(":disabled") ?? false));
  return closest(element, refusing) !== null;
}

const hasModal = rememberedOnce(() => document.querySelector("dialog:modal") !== null);

/** Whether assistive technology, and so a role, is aware of the element. */
export function isExposed(element: Element): boolean {
  if (closest(element, (outer) => outer.matches("[aria-hidden=true],[inert]"))) return false;
  return !hasModal() || closest(element, (outer) => outer.matches(":modal")) !== null;
}

/** The control that an element stands for: itself, the one it labels or lies in, or the only one it wraps. */
export function controlFor(element: Element, isWanted: (element: Element) => boolean): Element | null {
  if (isWanted(element)) return element;
  const label = closest(element, (outer) => outer instanceof HTMLLabelElement) as HTMLLabelElement | null;
  if (label?.control && isWanted(label.control)) return label.control;
  const inner = descendants(element).filter(isWanted);
  const visible = inner.filter(isVisible);
  const choice = visible.length ? visible : inner;
  if (choice.length) return choice.length === 1 ? (choice[0] ?? null) : null;
  const outer = closest(parentOf(element), isControl);
  return outer && isWanted(outer) ? outer : null;
}

/** A few words by which a person would know the element. */
export function brief(element: Element | null): string {
  if (!element) return "nothing";
  const id = element.getAttribute("id");
  const classes = (element.getAttribute("class") ?? "").split(/\s+/).filter(Boolean).slice(0, 2);
  const tag = shorten(element.localName + (id ? `#${id}` : classes.map((name) => `.${name}`).join("")), 60);
  const name = isControl(element)
    ? shorten(nameOf(element), 60)
    : element.matches("html,body")
      ? ""
      : excerpt(element, 60);
  return name ? `<${tag}> ${JSON.stringify(name)}` : `<${tag}>`;
}
