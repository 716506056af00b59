// One try of the find-check-act loop: find the element, check it, and do the page's part of the action.
import {
  aimAt,
  bringIntoView,
  isAnimated,
  reachesAnyPart,
  reachesField,
  reachesToClick,
  type Shot,
  standStill,
  whyUnreachable,
} from "./aim";
import { calmFor, endCalmWatch } from "./calm";
import { findOption, isAlreadyChosen, isChooser, isOpen, noteStrangers, optionOf, selectNative } from "./choices";
import { describe } from "./describe";
import { closest, contains, focused, isFrameOwner, isVisible, parentOf } from "./dom";
import { fieldKind, submit } from "./forms";
import { frameIdOf } from "./frames";
import { arm } from "./guard";
import { handleOf, held } from "./handles";
import { learn } from "./learn";
import { readLive } from "./live";
import { BadLocator, type Found, find } from "./locate";
import { bears } from "./mark";
import { forget } from "./memo";
import { labelsOf } from "./names";
import { aimAtOffset, beside } from "./offset";
import { outline } from "./outline";
import { PointerWatch } from "./pointer";
import { read, readAll, readTable, stateOf, textOf } from "./read";
import { referred, refOf } from "./refs";
import { isEditingHost, roleOf } from "./roles";
import { scene } from "./scene";
import { nextFrame, signal } from "./signals";
import {
  brief,
  controlFor,
  isCheckable,
  isChecked,
  isDisabled,
  isEditable,
  isNativeToggle,
  isPicker,
  isSecret,
  isTextField,
} from "./state";
import type { Aim, Answer, Caret, Choosing, Question } from "./types";
import { caretFor, KeyWatch, placeCaret, setPicker, typeNow } from "./typing";
import { positionOf, scroll, scrollerOf } from "./view";

const MAX_CANDIDATES = 10;
/** To portray a larger page would slow a tool's call down. Its steps get their fingerprints in their first run. */
const MAX_PORTRAYED = 1000;

/** The questions that leave the page as it is. */
export const READS = new Set(["locate", "count", "list", "read", "state", "field"]);

const blocked = (seen: string): Answer => ({ status: "blocked", seen });

function lookUp({ subject, want, hidden, late }: Question): Found {
  const many = want.kind === "list" || want.kind === "count";
  if ("target" in subject) return find(subject.target, { hidden, many, late });
  if ("ref" in subject) {
    const element = referred(subject.ref);
    if (!element) return { status: "stale", elements: [] };
    return { status: hidden || isVisible(element) ? "ok" : "hidden", elements: [element] };
  }
  const element = held("held" in subject ? subject.held : subject.of);
  if (!element) return { status: "missing", elements: [], note: "the element has left the page" };
  if ("option" in subject) return findOption(element, subject.option);
  return { status: hidden || isVisible(element) ? "ok" : "hidden", elements: [element] };
}

function refusal({ status, elements, note }: Found, explain: boolean | undefined): Answer {
  const some = elements.slice(0, 3).map(brief).join(", ") + (elements.length > 3 ? ", …" : "");
  const seen =
    status === "missing"
      ? (note ?? "nothing matched")
      : `${note ?? (status === "hidden" ? "only hidden elements matched" : `${elements.length} elements matched`)}: ${some}`;
  const candidates = explain && status === "ambiguous" ? elements.slice(0, MAX_CANDIDATES).map(describe) : undefined;
  return { status, seen, candidates };
}

/** Finds the question's element anew, for the guard. */
type Refind = () => Element | null;

async function aim(element: Element, { gesture, steady, shift, offset }: Aim, refind: Refind): Promise<Answer> {
  if (gesture === "leave") return beside(element);
  if (gesture === "click" && element instanceof HTMLOptionElement && !isVisible(element)) return optionOf(element);
  if (gesture !== "hover" && gesture !== "drop" && isDisabled(element)) return blocked(`${brief(element)} is disabled`);
  if (shift) bringIntoView(element, shift - 1);
  if (steady || shift) await standStill(element);
  if (isAnimated(element)) return blocked(`${brief(element)} is still moving`);
  const moves = gesture === "hover" || gesture === "drop";
  const test = moves || offset ? reachesAnyPart : reachesToClick;
  const shoot = (): Shot =>
    (offset && aimAtOffset(element, offset, gesture === "drop")) ?? aimAt(element, moves ? test : reachesToClick);
  let shot = shoot();
  if (shot.scrolled) {
    // The page hears of a scroll with the next frame, and may then move things, or close what the click opened.
    await nextFrame();
    shot = shoot();
  }
  if ((steady || shift || shot.scrolled !== undefined || !element.isConnected) && refind() !== element) {
    return blocked("the page keeps replacing it");
  }
  if (!shot.point) return blocked(whyUnreachable(element, shot));
  if (gesture !== "drop") arm(new PointerWatch(element, shot.point, gesture, test, refind));
  return { status: "ok", point: shot.point };
}

async function check(element: Element, on: boolean, how: Aim, refind: Refind): Promise<Answer> {
  const toggle = controlFor(element, isCheckable);
  if (!toggle) return { status: "invalid", seen: `${brief(element)} is not a checkbox, radio button or switch` };
  const handle = handleOf(toggle);
  if (isChecked(toggle) === on) return { status: "ok", done: true, handle };
  if (!on && roleOf(toggle) === "radio") {
    return { status: "invalid", seen: `${brief(toggle)} is a radio button, which is unticked by ticking another` };
  }
  if (isDisabled(toggle)) return blocked(`${brief(toggle)} is disabled`);
  let refused: Answer | undefined;
  const faces = [toggle, ...labelsOf(toggle)].filter(isVisible);
  for (const face of faces) {
    const answer = await aim(face, how, () => (refind() === element ? face : null));
    if (answer.status === "ok") return { ...answer, handle };
    refused ??= answer;
  }
  // A styled checkbox with no label leaves the pointer nothing to press. It still has to be in a part of the
  // page that is on show and clear.
  const wrapper = parentOf(toggle);
  const clear = (outer: Element, hit: Element | null): boolean => contains(outer, hit);
  const isStyled = !isVisible(toggle) || toggle.getBoundingClientRect().width <= 1 || aimAt(toggle, reachesField).point;
  if (isNativeToggle(toggle) && faces.every((face) => face === toggle) && isStyled && wrapper && isVisible(wrapper)) {
    const shot = aimAt(wrapper, clear);
    if (!shot.point) return blocked(whyUnreachable(wrapper, shot));
    arm();
    signal("hit");
    toggle.click();
    return { status: "ok", done: true, handle };
  }
  return refused ?? { status: "hidden", seen: `${brief(toggle)} is hidden, and so is its label` };
}

/** Why a person could not use the field now, if they could not. */
function whyUnusable(field: Element): Answer | undefined {
  if (!isVisible(field)) return { status: "hidden", seen: `${brief(field)} is hidden` };
  if (isDisabled(field)) return blocked(`${brief(field)} is disabled`);
  const shot = aimAt(field, reachesField);
  return shot.point ? undefined : blocked(whyUnreachable(field, shot));
}

function focus(element: Element): Answer | undefined {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  forget();
  if (!element.isConnected) return blocked("the page replaced it as it took the focus");
  return contains(element, focused()) ? undefined : blocked(`${brief(element)} does not take the focus`);
}

async function type(element: Element, text: string, wanted: Caret, now?: boolean): Promise<Answer> {
  const field = closest(element, isEditingHost) ?? controlFor(element, isEditable);
  if (!field)
    return { status: "invalid", seen: `${brief(element)} is not a text field, and does not hold exactly one` };
  const caret = caretFor(field, wanted);
  const refused = whyUnusable(field) ?? focus(field);
  if (refused) return refused;
  // Some fields are read-only until they have the focus, to keep the browser from filling them in.
  if (field.matches("[readonly],[aria-readonly=true]")) return blocked(`${brief(field)} is read-only`);
  if (isPicker(field)) {
    arm();
    return setPicker(field as HTMLInputElement, text);
  }
  placeCaret(field, caret);
  const watch = new KeyWatch(field, caret);
  arm(watch);
  const value = {
    oneLine: field instanceof HTMLInputElement,
    plain: isTextField(field),
    secret: isSecret(field),
    empty: textOf(field) === "" && !(field as HTMLInputElement).value,
  };
  const answer: Answer = { status: "ok", handle: handleOf(field), value };
  return now && value.plain && !value.secret ? { ...answer, entered: await typeNow(watch, text) } : answer;
}

function select(element: Element, values: string[], choosing?: Choosing): Answer {
  const chooser = controlFor(element, isChooser);
  if (!chooser) return { status: "invalid", seen: `${brief(element)} is not a select, combobox or listbox` };
  if (chooser instanceof HTMLSelectElement) {
    const begin = (): void => {
      focus(chooser);
      arm();
      signal("hit");
    };
    return whyUnusable(chooser) ?? selectNative(chooser, values, begin, choosing);
  }
  if (choosing) return { status: "invalid", seen: `${brief(chooser)} is not a select element, as by and mode need` };
  noteStrangers(chooser);
  const suggests = chooser instanceof HTMLInputElement && chooser.list !== null;
  const editable = isTextField(chooser) && !chooser.readOnly;
  return { status: "ok", handle: handleOf(chooser), value: { open: isOpen(chooser), editable, suggests } };
}

function fileInput(element: Element): Answer {
  const input = controlFor(element, (inner) => inner.matches("input[type=file i]")) as HTMLInputElement | null;
  if (input && isDisabled(input)) return blocked(`${brief(input)} is disabled`);
  return input ? { status: "ok", handle: handleOf(input), value: { multiple: input.multiple } } : { status: "ok" };
}

function act(element: Element, question: Question): Answer | Promise<Answer> {
  const { want, subject } = question;
  const refind: Refind = () => {
    const { status, elements } = lookUp(question);
    return status === "ok" ? (elements[0] ?? null) : null;
  };
  switch (want.kind) {
    case "read":
      return want.live ? readLive(element, want.attr) : read(element, want.attr);
    case "table":
      return readTable(element);
    case "state":
      return stateOf(element, want.attr, want.live);
    case "reveal":
      arm();
      bringIntoView(element);
      return nextFrame().then(() => ({
        status: "ok",
        done: true,
        value: positionOf(scrollerOf(parentOf(element) ?? element)),
      }));
    case "scroll":
      arm();
      return scroll(want.scroll, element).then((value) => ({ status: "ok", done: true, value }));
    case "outline":
      return { status: "ok", value: outline(element) };
    case "frame": {
      const owner = controlFor(element, isFrameOwner);
      if (!owner) return { status: "invalid", seen: `${brief(element)} is not a frame` };
      const value = frameIdOf(owner);
      return value ? { status: "ok", value } : blocked(`${brief(owner)} holds no page yet`);
    }
    case "fileInput":
      return fileInput(element);
    case "aim":
      return "option" in subject && isAlreadyChosen(element)
        ? { status: "ok", done: true }
        : aim(element, want.aim, refind);
    case "check":
      return check(element, want.on, want.aim, refind);
    case "select":
      return select(element, want.values, want.choosing);
    case "field":
      return fieldKind(element);
    case "submit":
      return submit(element);
    case "type":
      return type(element, want.text, want.caret, want.now);
    case "focus": {
      const takesFocus = (outer: Element): boolean =>
        outer.hasAttribute("tabindex") || (outer as HTMLElement).tabIndex >= 0;
      const control = controlFor(element, takesFocus) ?? element;
      const caret = isEditable(control) ? caretFor(control, want.caret ?? "insert") : "insert";
      const refused = whyUnusable(control) ?? (control.localName === "body" ? undefined : focus(control));
      if (!refused) arm(new KeyWatch(control, caret));
      return refused ?? { status: "ok" };
    }
    default:
      return { status: "ok" };
  }
}

export async function seek(question: Question): Promise<Answer> {
  let found: Found;
  try {
    found = lookUp(question);
  } catch (error) {
    if (error instanceof BadLocator) return { status: "invalid", seen: error.message };
    throw error;
  }
  const [element] = found.elements;
  const { fallback } = found;
  const calmMs = (): number | undefined => (question.watch ? calmFor() : undefined);
  if (found.status !== "ok" || !element) return { ...refusal(found, question.explain), calmMs: calmMs() };
  const { subject, want, expect } = question;
  const isOne = found.elements.length === 1 && !found.amongOthers && want.kind !== "list";
  // A disabled element is waited for, and never given up for another.
  if (isOne && expect && !bears(element, expect) && (READS.has(want.kind) || !isDisabled(element))) {
    const seen = `it matched ${brief(element)}, which is not the element of earlier runs`;
    return { status: "doubted", seen, calmMs: calmMs() };
  }
  endCalmWatch();
  const portrait = isOne && question.portray && "target" in subject ? scene(subject.target, element) : undefined;
  if (want.kind === "count") return { status: "ok", value: found.elements.length, scene: portrait, fallback };
  if (want.kind === "list") return readAll(found.elements, want.attr);
  const learned = question.learn ? learn(element, MAX_PORTRAYED) : undefined;
  const about = { learned, scene: portrait, handle: refOf(element), hidden: !isVisible(element), fallback };
  return { ...about, ...(await act(element, question)) };
}
