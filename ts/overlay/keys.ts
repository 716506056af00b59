// The keys that do something, as opposed to those that edit a field or belong to the browser.
import { activeOption, choose, isChooser, mayOpen } from "./choosers";
import { endTyping, entryOf, fieldAround, settleTyping, touch, typedIn } from "./fields";
import { forgetHovers } from "./hover";
import { kit } from "./kit";
import { clickByKey, modifiersOf } from "./presses";
import { latest, lessonOf, record, report } from "./report";
import { isSecret, notePasswordFields } from "./secrets";

const NAMED = /^(Enter|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d|F1[0-2])$/;
const BROWSERS = /^(F5|F11|F12|Alt\+Arrow(Left|Right)|(Ctrl|Meta)\+(Shift\+)?([-+=_\d[\]lnqrtw]|F5|Page\w+))$/;
/** The browser's too, unless the page takes them. */
const SHARED = /^(Ctrl|Meta)\+(Shift\+)?[acdfghijopsu]$/;
const MOVES = /^(Home|End|Page\w+|Arrow\w+)$/;
const EDITS = /^((Ctrl|Meta)\+(Shift\+)?[acvxyz]|(\w+\+)*(Backspace|Delete|Insert|Home|End|Arrow(Left|Right)))$/;

const isCharacter = (key: string): boolean => [...key].length === 1;

function nameOf(event: KeyboardEvent): string {
  const isShortcut = event.ctrlKey || event.altKey || event.metaKey;
  const key = event.key === " " ? "Space" : isShortcut && isCharacter(event.key) ? event.key.toLowerCase() : event.key;
  return [...(isCharacter(key) && !isShortcut ? [] : modifiersOf(event)), key].join("+");
}

/** Describes the element now, and gives the function that records the key. */
function prepare(element: Element | null, value: string): () => void {
  const target = element && !element.matches("html,body") && kit.isVisible(element) ? element : undefined;
  const entry = target && kit.isEditable(target) ? entryOf(target) : undefined;
  const lesson = entry?.lesson ?? (target && lessonOf(target));
  // Escape and shortcuts work wherever the focus is, which is safer than a target that goes by position.
  const isAimed = !lesson?.place || /^(Enter|Space|Arrow\w+)$/.test(value) || entry;
  return () => {
    endTyping();
    forgetHovers();
    const before = latest;
    const id = record({ type: "keypress", value, field: entry?.field, lesson: isAimed ? lesson : undefined });
    if (target && lesson) mayOpen(target, lesson, id, before);
  };
}

function inField(field: Element, event: KeyboardEvent, name: string): void {
  const isLine = field instanceof HTMLInputElement;
  // AltGr, and Option on macOS, make characters.
  const writes = isCharacter(event.key) && !event.metaKey && (!event.ctrlKey || event.altKey);
  const stepsValue = kit.isPicker(field) || field.matches("[type=number i],[list]") || (!isLine && !isChooser(field));
  if (writes && kit.valueOfField(field)) {
    // A page that cancels a key and empties the field has taken its text, as for a tag after a comma.
    const press = prepare(field, name);
    held = () => event.defaultPrevented && !kit.valueOfField(field) && !isSecret(field) && press();
  }
  if (writes || EDITS.test(name) || (MOVES.test(event.key) && stepsValue)) {
    touch(field);
    return;
  }
  const press = prepare(field, name);
  if (name === "Escape" || (isLine && NAMED.test(name))) {
    press();
    return;
  }
  // Enter may send a message or begin a line, and Ctrl+B may be a command or make bold.
  const length = (): number => (field instanceof HTMLTextAreaElement ? field.value : field.innerHTML).length;
  const before = length();
  const isTaken = (): boolean => event.defaultPrevented || !(SHARED.test(name) || /^(Shift\+)?Enter$/.test(name));
  held = () => isTaken() && length() <= before && press();
}

/** A key that is judged when it goes up, by what the page made of it. It is dropped if it edits a field. */
let held: (() => unknown) | undefined;
/** Set while an arrow key is down, which ticks the next radio button. */
let movesAmongRadios = false;

export function onKeyUp(): void {
  held?.();
  held = undefined;
  movesAmongRadios = false;
  settleTyping();
}

export function onEdit(): void {
  held = undefined;
}

export function onKeyClick(): void {
  const radio = movesAmongRadios && kit.focused();
  movesAmongRadios = false;
  if (radio) clickByKey(radio);
}

function activates(element: Element, name: string): boolean {
  if (element.matches("button,summary,input:is([type=button],[type=submit],[type=reset],[type=image])")) {
    return name === "Enter" || name === "Space";
  }
  return element.matches("a[href]") ? name === "Enter" : name === "Space" && kit.isCheckable(element);
}

export function onKeyDown(event: KeyboardEvent): void {
  const name = nameOf(event);
  const focus = kit.focused();
  const field = fieldAround(focus);
  onKeyUp();
  if (event.key === "Tab" && typedIn) {
    report({ kind: "leave" });
    // The page may take it to end a tag, or to accept a suggestion.
    const press = prepare(typedIn, name);
    held = () => event.defaultPrevented && press();
  }
  if (event.isComposing || !(isCharacter(event.key) || NAMED.test(event.key)) || BROWSERS.test(name)) return;
  if (focus?.matches("select,[type=file i]") || (event.repeat && !field && !MOVES.test(event.key))) return;
  const option = focus && name === "Enter" && activeOption(focus);
  if (option) endTyping();
  if (option && choose(option)) return;
  if (field) {
    inField(field, event, name);
  } else if (focus && activates(focus, name)) {
    notePasswordFields();
    endTyping();
    forgetHovers();
    clickByKey(focus);
  } else if (focus?.matches("input[type=radio i]") && name.startsWith("Arrow")) {
    movesAmongRadios = true;
  } else if (SHARED.test(name) || MOVES.test(event.key) || name === "Space") {
    // Left to the browser, these only scroll or open a window of its own.
    const press = prepare(focus, name);
    held = () => (event.defaultPrevented || (focus && !SHARED.test(name) && kit.isControl(focus))) && press();
  } else if (isCharacter(event.key)) {
    // It may be on its way to a field in a closed shadow root that is not known yet.
    held = prepare(focus, name);
  } else {
    prepare(focus, name)();
  }
}
