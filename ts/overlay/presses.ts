// Clicks and drags. A press is reported as it begins, since the page may be gone before it ends, and is put right
// when it turns out to be something else.
import type { Learned, Point } from "../page/types";
import { forgetBackground, isBackground, pressBackground } from "./background";
import { choose, isOption, mayOpen } from "./choosers";
import { endTyping, fieldAround, noteOpener, typedIn, upload } from "./fields";
import { forgetHovers, hoversFor } from "./hover";
import { distance, kit, later, operated, pointedAt } from "./kit";
import { latest, lessonOf, record, recordFocusing, report, retract } from "./report";
import { notePasswordFields } from "./secrets";
import type { Step } from "./types";

const MIN_DRAG = 10;

interface Press {
  element: Element;
  at: Point;
  /** Set when the press was reported as a click. */
  step?: Step & { id: number; lesson: Learned };
  /** The steps that only led to it. */
  leads: number[];
  /** Set while the browser's own drag and drop carries the element. */
  carried?: Learned;
}

let press: Press | undefined;
let previous: Press | undefined;

export function modifiersOf(event: MouseEvent | KeyboardEvent): string[] {
  const held = { Ctrl: event.ctrlKey, Alt: event.altKey, Shift: event.shiftKey, Meta: event.metaKey };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
}

/** Records a click, whether the pointer or a key made it. */
export function click(element: Element, type = "click", options?: Step["options"]): Press["step"] {
  const before = latest;
  const step = { type, options, lesson: lessonOf(element) };
  const id = record(step);
  mayOpen(element, step.lesson, id, before);
  return { ...step, id };
}

export function clickByKey(element: Element): void {
  previous = undefined;
  press = { element, at: { x: 0, y: 0 }, leads: [], step: click(element) };
}

function isOnScrollbar(element: Element, event: MouseEvent): boolean {
  const scrolls = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  const isPast = event.offsetX > element.clientWidth || event.offsetY > element.clientHeight;
  return scrolls && isPast && element.clientWidth > 0 && getComputedStyle(element).overflow !== "visible";
}

/** A row or a card would go by all its words, some of which will change. The part that was hit says less. */
function pressedPart(hit: Element): Element {
  const found = operated(hit);
  if (!found) return hit instanceof SVGElement ? (hit.ownerSVGElement ?? hit) : hit;
  if (found instanceof HTMLLabelElement) return found.control ?? found;
  const words = kit.textOf(hit);
  if (kit.isControl(found) || !words || words === kit.textOf(found) || isBackground(hit)) return found;
  const isMarked = kit.learn(found).locators.some(({ kind }) => kind === "testid" || kind === "id");
  return isMarked || found.matches("[aria-haspopup],[draggable=true]") ? found : hit;
}

export function onPress(event: PointerEvent): void {
  const hit = pointedAt(event);
  if (!hit || event.button > 2 || !event.isPrimary) return;
  const typingIn = typedIn;
  notePasswordFields();
  endTyping();
  forgetBackground();
  const element = pressedPart(hit);
  const field = kit.isEditable(element) || (element as HTMLElement).isContentEditable ? fieldAround(element) : null;
  previous = press;
  press = { element, at: { x: event.clientX, y: event.clientY }, leads: [] };
  if (kit.isDisabled(element) || element.matches("select,option,[type=file i]") || isOnScrollbar(hit, event)) {
    press = undefined;
  } else if (field && !field.matches("[readonly]")) {
    if (typingIn && typingIn !== field) report({ kind: "leave" });
    recordFocusing(field);
    press = undefined;
  } else if (!operated(hit) && isBackground(element)) {
    if (typingIn) report({ kind: "leave" });
    pressBackground(element);
  } else if (event.button === 0 && isOption(element) && choose(element)) {
    press = undefined;
  } else {
    press.leads = hoversFor(element).map((lesson) => record({ type: "hover", lesson }));
    const options = { button: event.button === 1 ? "middle" : undefined, modifiers: modifiersOf(event).join("+") };
    press.step = event.button === 2 ? click(element, "rightclick") : click(element, "click", options);
  }
  forgetHovers(element);
}

function takeBack(taken: Press): void {
  retract(...taken.leads, ...(taken.step ? [taken.step.id] : []));
  taken.step = undefined;
}

/** A place to drop on is known by its name, and not by the words of what lies in it so far. */
function landing(hit: Element): Learned {
  const isNamed = (outer: Element): boolean =>
    !outer.matches("html,body") && kit.learn(outer).locators.some(({ kind }) => kind !== "text");
  const zone = [hit, kit.parentOf(hit)].find((outer) => outer && isNamed(outer));
  return zone && (zone === hit || !kit.textOf(hit)) ? lessonOf(zone, ({ kind }) => kind !== "text") : lessonOf(hit);
}

export function onRelease(event: PointerEvent): void {
  const at = { x: event.clientX, y: event.clientY };
  if (!press?.step || press.carried || event.button !== 0 || distance(press.at, at) < MIN_DRAG) return;
  const { element, step } = press;
  const box = element.getBoundingClientRect();
  const covers = ({ x, y }: Point): boolean => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  const hasSelected = getSelection()?.isCollapsed === false && !operated(element);
  // An unsteady hand.
  if (covers(press.at) && covers(at) && !hasSelected) return;
  const under = document.elementsFromPoint(at.x, at.y).find((other) => !kit.contains(element, other));
  // Sliding off a button is the way not to click it.
  const isCancel = element.matches("button,a[href],input") && covers(press.at);
  if (hasSelected || isCancel || !under || under.matches("html,body")) takeBack(press);
  else record({ type: "drag", id: step.id, lesson: step.lesson, to: landing(under) });
}

/** The browser has taken the pointer for a scroll, or for drag and drop. */
export function onCancel(): void {
  if (press) takeBack(press);
}

export function onDragStart(event: DragEvent): void {
  const [element] = event.composedPath();
  if (!press || !(element instanceof Element)) return;
  takeBack(press);
  press.carried = lessonOf(element);
}

export function onDrop(event: DragEvent): void {
  const hit = pointedAt(event);
  const carried = press?.carried;
  press = undefined;
  if (hit && carried) {
    record({ type: "drag", lesson: carried, to: landing(hit) });
  } else if (hit && event.dataTransfer?.files.length) {
    const inputIn = (zone: Element) => kit.controlFor(zone, (part) => part.matches("input[type=file i]"));
    const zone = kit.closest(hit, (outer) => inputIn(outer) !== null);
    const input = zone && !zone.matches("html,body") && inputIn(zone);
    if (input) upload(lessonOf(input), event.dataTransfer.files);
    else
      report({
        kind: "note",
        value: "a file that was dropped on the page is no step; choose it with the page's button",
      });
  }
}

export function onDragEnd(): void {
  press = undefined;
}

export function onDoubleClick(): void {
  const [first, second] = [previous?.step, press?.step];
  if (!first || !second || first.lesson.ticks !== undefined) return;
  const isRedrawn = first.lesson.locators[0] && first.lesson.locators[0].value === second.lesson.locators[0]?.value;
  if (!press || (previous?.element !== press.element && !isRedrawn)) return;
  takeBack(press);
  record({ ...first, type: "dblclick" });
}

/** What is done in the browser's own menu is not done in the page. */
export function onContextMenu(event: Event): void {
  const pressed = press;
  if (!pressed?.step) return;
  // On macOS, a click with Ctrl is a right click.
  if (pressed.step.type === "click") record({ type: "rightclick", id: pressed.step.id, lesson: pressed.step.lesson });
  later(() => event.defaultPrevented || takeBack(pressed));
}

/** Called when a file chooser opens. If the latest click opened it, the upload stands for that click. */
export function onChooser(input: Element): void {
  const step = press?.step;
  if (input instanceof HTMLInputElement && step?.id === latest) noteOpener(input, step);
}
