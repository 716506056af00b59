// The page as a list of lines, in the order in which it is read: its text, and the elements that can be used.
// This visits every element, so it reads as few styles as it can, and hands down what others look up in ancestors.
import { BARE, isOrdinary, restyledElements } from "./bare";
import { isOffered } from "./choices";
import { namesOf, STATED, shownName, shownValue, statesOf } from "./describe";
import { tellApart } from "./distinguish";
import { allRoots, childrenOf, focused, isFrameOwner, isVisible, shadowOf } from "./dom";
import { frameIdOf } from "./frames";
import { remembered } from "./memo";
import { NAMED_APART, plainName } from "./names";
import { refIn } from "./refs";
import { isControl, roleOf, words } from "./roles";
import { isDisabled, isEditable } from "./state";
import { isItem } from "./suggest";
import { excerpt, SILENT, shorten, tidy, transformed } from "./text";
import type { Details, Line, Outline } from "./types";
import { hasHandler, isUsable, looksClickable } from "./usable";

const MAX_OPTIONS = 12;
const MAX_TEXT = 2_000_000;
/** Lines of these roles are listed even when other text has to be left out. */
const NOTABLE = words("heading alert status");

const MAX_NAME = 100;
/** A link or a button of which there is only its name to tell. */
const UNADORNED = `:is(a[href],button:enabled):not(${STATED},${NAMED_APART},[aria-disabled])`;

const WITH_VISIBILITY = { visibilityProperty: true };

/** How an element's text is drawn, and that of the elements which inherit it. Each property is read once, if at all. */
class Lettering {
  private visibility: string | undefined;
  private transform: string | undefined;

  constructor(private readonly style: CSSStyleDeclaration) {}

  get isVisible(): boolean {
    this.visibility ??= this.style.visibility;
    return this.visibility === "visible";
  }

  get textTransform(): string {
    this.transform ??= this.style.textTransform;
    return this.transform;
  }
}

/** What an element inherits from those around it. */
interface Around {
  /** Its text is part of a name that has been listed. */
  muted: boolean;
  hand: boolean;
  disabled: boolean;
  row: Element | undefined;
  /** Set where a bare element that no sheet restyles needs no look at its own style. */
  lettering: Lettering | undefined;
}

const runsOn = remembered((display: string) => /^(inline|contents|ruby)/.test(display));

/** A quick yes for most controls. */
function isOnShow(element: Element): boolean {
  return (element as HTMLElement).offsetWidth > 0 && element.checkVisibility(WITH_VISIBILITY);
}

/** What a field holds, and what a select offers. */
function contentOf(element: Element, role: string): Details {
  if (role === "link" || role === "button") return {};
  const value = shorten(shownValue(element), 100);
  if (!(element instanceof HTMLSelectElement)) return { value };
  const options = [...element.options].slice(0, MAX_OPTIONS).map(({ label }) => shorten(label, 40));
  return { value, options, optionCount: element.options.length };
}

class Reader {
  readonly lines: Line[] = [];
  private readonly read: Element[] = [];
  private readonly focus = focused();
  private text = "";
  private textLeft = MAX_TEXT;
  private notable: string | undefined;

  constructor(private readonly restyled: Set<Element | null> | undefined) {}

  /** Reads a part of the page, unless it has been read. */
  part(root: Element): void {
    this.visit(root, { muted: false, hand: false, disabled: isDisabled(root), row: undefined, lettering: undefined });
    this.read.push(root);
    this.endLine();
  }

  /** Lists what has no handle. */
  note(role: string, words: string, details?: Details): void {
    this.lines.push({ element: undefined, handle: 0, role, words, details });
  }

  private endLine(): void {
    if (!this.text) return;
    const text = tidy(this.text.replace(/^[\s|]+/, "").replace(/(?<![\s|])[\s|]+$/, ""));
    this.text = "";
    if (!text || this.textLeft <= 0) return;
    this.note(this.notable ?? "", shorten(text, this.textLeft + 1));
    this.textLeft -= text.length;
  }

  /** Lists an element, and reports whether its line says all of its text. */
  private add(element: Element, role: string, around: Around): boolean {
    this.endLine();
    const { name, near } = namesOf(element, MAX_NAME);
    const states = statesOf(element, around.disabled || element.matches(":disabled"));
    const focused = element === this.focus;
    const isBare = (role === "link" || role === "button") && !near && !states.length && !focused;
    const details = isBare ? undefined : { near, states, focused, ...contentOf(element, role) };
    this.lines.push({ element, handle: refIn(element, around.row), role, words: name, details });
    return !(name || near)?.endsWith("…") || isEditable(element);
  }

  /** Lists most of a large page's controls in a few steps, and reports whether this was such a one. */
  private addUnadorned(element: Element, role: string, around: Around): boolean {
    if (around.disabled || element === this.focus || element.firstElementChild || !element.matches(UNADORNED))
      return false;
    const name = isOnShow(element) && plainName(element);
    if (!name || name.length > MAX_NAME || name.endsWith("…")) return false;
    this.endLine();
    this.lines.push({ element, handle: refIn(element, around.row), role, words: name, details: undefined });
    return true;
  }

  private visit(element: Element, outer: Around): void {
    const tag = element.localName;
    if (this.read.includes(element)) return;
    if ((tag === "a" || tag === "button") && this.addUnadorned(element, tag === "a" ? "link" : tag, outer)) return;
    const hasAttributes = element.hasAttributes();
    const isPlain = !hasAttributes && BARE.has(tag);
    const role = isPlain ? "generic" : roleOf(element);
    const around: Around = {
      muted: outer.muted,
      hand: true,
      disabled: outer.disabled,
      row: outer.row,
      lettering: undefined,
    };
    if (hasAttributes && element.getAttribute("aria-disabled") === "true") around.disabled = true;

    const isListed = !isPlain && isControl(element);
    if (isListed) {
      if (role === "option" ? tag !== "option" && isOffered(element) : isOnShow(element) || isUsable(element)) {
        around.muted = this.add(element, role === "generic" ? "textbox" : role, around);
      }
      if (tag === "select" || (around.muted && !element.childElementCount && !shadowOf(element))) return;
    }
    let lettering = isPlain && outer.lettering && !this.restyled?.has(element) ? outer.lettering : undefined;
    let display = BARE.get(tag) ?? "";
    if (lettering) {
      around.hand = outer.hand;
    } else {
      const style = getComputedStyle(element);
      display = style.display;
      if (
        display === "none" ||
        (hasAttributes && element.hasAttribute("hidden") && style.contentVisibility === "hidden")
      )
        return;
      lettering = new Lettering(style);
      around.hand = isListed || style.cursor === "pointer";
    }
    if (!isListed) {
      if (this.restyled && isOrdinary(tag, display)) around.lettering = lettering;
      const isMarked = (around.hand && !outer.hand) || hasHandler(element, hasAttributes);
      if (isMarked && looksClickable(element) && isVisible(element))
        around.muted = this.add(element, "clickable", around);
      else if (!isPlain && !this.visitSpecial(element, tag, around)) return;
    }
    if (SILENT.has(tag)) return;
    if (tag === "tr" || tag === "li" || (!isPlain && tag !== "fieldset" && isItem(element))) around.row = element;

    const isCell = display === "table-cell";
    const isNotable = !this.notable && NOTABLE.has(role);
    const isBlock = isNotable || tag === "br" || !(isCell || runsOn(display));
    if (isBlock) this.endLine();
    if (isNotable) this.notable = role;
    if (isCell && this.text) this.text += " | ";
    this.visitChildren(element, tag, lettering, around);
    if (isBlock) this.endLine();
    if (isNotable) this.notable = undefined;
  }

  /** Takes frames, labels and pictures, and reports whether to go on into the element. */
  private visitSpecial(element: Element, tag: string, around: Around): boolean {
    if (tag === "label") {
      const { control } = element as HTMLLabelElement;
      if (control && isUsable(control)) around.muted ||= shownName(control).includes(excerpt(element, 100));
    } else if (tag === "img") {
      const alt = element.getAttribute("alt");
      if (alt && !around.muted && isVisible(element)) this.text += ` (image: ${alt}) `;
    } else if (frameIdOf(element) && isFrameOwner(element)) {
      this.endLine();
      if (isVisible(element)) this.note("frame", shownName(element), { frame: frameIdOf(element) });
      return false;
    }
    return true;
  }

  private visitChildren(element: Element, tag: string, style: Lettering, around: Around): void {
    if (tag === "details" && !element.hasAttribute("open")) {
      for (const summary of element.querySelectorAll(":scope > summary")) this.visit(summary, around);
    } else if (tag === "slot") {
      for (const child of childrenOf(element)) this.visitChild(child, style, around);
    } else {
      const parent = shadowOf(element) ?? element;
      // Each node that is touched costs an object in this world, so text alone is taken in one piece.
      if (!parent.firstElementChild) this.addText(parent.textContent, style, around);
      else for (let child = parent.firstChild; child; child = child.nextSibling) this.visitChild(child, style, around);
    }
  }

  private visitChild(child: Node, style: Lettering, around: Around): void {
    if (child instanceof Element) this.visit(child, around);
    else if (child instanceof Text) this.addText(child.data, style, around);
  }

  private addText(text: string, style: Lettering, around: Around): void {
    if (around.muted || !text) return;
    if (!/\S/.test(text)) this.text &&= `${this.text} `;
    else if (style.isVisible) this.text += transformed(text, style);
  }
}

/** Reads an element, or the whole page. An open dialog comes first, since it is what a person would see. */
export function outline(root?: Element): Outline {
  const reader = new Reader(restyledElements(root ?? document));
  const dialogs = root ? [] : allRoots().flatMap((tree) => [...tree.querySelectorAll("dialog[open],[role$=dialog]")]);
  for (const dialog of dialogs.filter(isVisible).reverse()) {
    reader.note("dialog", shownName(dialog));
    reader.part(dialog);
    reader.note("end", "");
  }
  const top = root ?? document.body ?? document.documentElement;
  if (top) reader.part(top);
  tellApart(reader.lines);
  const columns: Outline = { handles: [], roles: [], words: [], details: {} };
  for (const line of reader.lines) {
    if (line.details) columns.details[columns.handles.length] = line.details;
    columns.handles.push(line.handle);
    columns.roles.push(line.role);
    columns.words.push(line.words);
  }
  return columns;
}
