// Opening an ARIA combobox and taking an option is one select step.
import type { Learned } from "../page/types";
import { floatingBox, kit } from "./kit";
import { latest, lessonOf, record, retract } from "./report";

/** The steps that opened a list and moved in it. */
let opening: { element: Element; lesson: Learned; ids: number[] } | undefined;

export const isChooser = (element: Element): boolean =>
  kit.roleOf(element) === "combobox" || element.getAttribute("aria-haspopup") === "listbox";

export const isOption = (element: Element): boolean => kit.roleOf(element) === "option";

const isOpen = (element: Element): boolean => element.getAttribute("aria-expanded") === "true";

/** Called with each click or key, and the step that came before it. */
export function mayOpen(element: Element, lesson: Learned, id: number, before: number): void {
  const isInList = kit.closest(element, (outer) => kit.roleOf(outer) === "listbox") !== null;
  if (opening?.ids.at(-1) === before && (opening.element === element || isInList)) opening.ids.push(id);
  else opening = { element, lesson, ids: [id] };
}

/** The option that Enter would take. */
export function activeOption(focus: Element): Element | null {
  if (isOption(focus)) return focus;
  const option = focus.ariaActiveDescendantElement;
  return option && isOption(option) && kit.isVisible(option) ? option : null;
}

/** Records the choice of an option, if a select step would make the same one. */
export function choose(option: Element): boolean {
  const list = kit.closest(option, (outer) => kit.roleOf(outer) === "listbox");
  const name = kit.nameOf(option);
  const takesBack = list?.matches("[aria-multiselectable=true]") && option.matches("[aria-selected=true]");
  const twins = kit.everything().elements.filter((other) => isOption(other) && kit.nameOf(other) === name);
  if (!name || takesBack || twins.filter(kit.isVisible).length > 1) return false;
  const opened = opening?.ids.at(-1) === latest ? opening : undefined;
  const focus = kit.focused();
  let lesson: Learned;
  if (opened && isChooser(opened.element)) {
    retract(...opened.ids);
    lesson = opened.lesson;
  } else if (focus && isChooser(focus) && isOpen(focus)) {
    // The press was on the box that is drawn around the real field.
    const box = opened && kit.parentOf(opened.element);
    if (opened && box && !kit.isControl(opened.element) && kit.contains(box, focus)) retract(...opened.ids);
    lesson = lessonOf(focus);
  } else if (list && !floatingBox(list)) {
    lesson = lessonOf(list);
  } else {
    return false;
  }
  record({ type: "select", lesson, values: [name] });
  return true;
}
