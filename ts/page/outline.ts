// The page as a list of lines, in the order in which it is read: its text, and the elements that can be used.
import { namesOf, shownName, shownRole, shownValue, statesOf } from "./describe";
import { tellApart } from "./distinguish";
import { childrenOf, everything, focused, isFrameOwner, isVisible, styleOf } from "./dom";
import { frameIdOf } from "./frames";
import { refOf } from "./refs";
import { roleOf } from "./roles";
import { isEditable } from "./state";
import { excerpt, SILENT, shorten, tidy, transformed } from "./text";
import type { Line } from "./types";
import { isUsable } from "./usable";

const MAX_OPTIONS = 12;
const MAX_TEXT = 2_000_000;
/** Lines of these roles are listed even when other text has to be left out. */
const NOTABLE = new Set(["heading", "alert", "status"]);

function lineFor(element: Element): Line {
  const line: Line = { handle: refOf(element), role: shownRole(element), ...namesOf(element, 100) };
  const [value, states] = [shownValue(element), statesOf(element)];
  if (value) line.value = shorten(value, 100);
  if (element === focused()) line.focused = true;
  if (states.length) line.states = states;
  if (element instanceof HTMLSelectElement) {
    const { options } = element;
    line.options = Array.from({ length: Math.min(options.length, MAX_OPTIONS) }, (_, at) =>
      shorten(options[at]?.label ?? "", 40),
    );
    line.optionCount = options.length;
  }
  return line;
}

class Reader {
  readonly lines: Line[] = [];
  readonly elements = new Map<Element, Line>();
  private readonly read = new Set<Element>();
  private text = "";
  private textLeft = MAX_TEXT;
  private notable: string | undefined;

  /** Reads a part of the page, unless it has been read. */
  part(root: Element): void {
    this.visit(root, false);
    this.read.add(root);
    this.endLine();
  }

  private endLine(): void {
    if (!this.text) return;
    const text = tidy(this.text).replace(/^(\| ?)+|( ?\|)+$/g, "");
    this.text = "";
    if (!text || this.textLeft <= 0) return;
    this.lines.push({ text: shorten(text, this.textLeft + 1), role: this.notable });
    this.textLeft -= text.length;
  }

  private add(element: Element): Line {
    this.endLine();
    const line = lineFor(element);
    this.lines.push(line);
    this.elements.set(element, line);
    return line;
  }

  private visit(element: Element, isMuted: boolean): void {
    if (this.read.has(element)) return;
    const style = styleOf(element);
    const { display } = style;
    if (display === "none" && element.localName !== "input") return;
    let muted = isMuted;
    if (isUsable(element)) {
      // A long text is not all in the name.
      const { name, near } = this.add(element);
      muted = !(name || near)?.endsWith("…") || isEditable(element);
      if (element instanceof HTMLSelectElement || (muted && !element.firstElementChild && !element.shadowRoot)) return;
    } else if (isFrameOwner(element) && frameIdOf(element)) {
      this.endLine();
      if (isVisible(element)) this.lines.push({ frame: frameIdOf(element), role: "frame", name: shownName(element) });
      return;
    } else if (element instanceof HTMLLabelElement && element.control && isUsable(element.control)) {
      muted ||= shownName(element.control).includes(excerpt(element, 100));
    } else if (element instanceof HTMLImageElement && element.alt && !muted && isVisible(element)) {
      this.text += ` (image: ${element.alt}) `;
    }
    if (SILENT.has(element.localName) || element instanceof HTMLSelectElement) return;

    const role = roleOf(element);
    const isCell = display === "table-cell";
    const isNotable = NOTABLE.has(role) && !this.notable;
    const isBlock = isNotable || element.localName === "br" || !(isCell || /^(inline|contents|ruby)/.test(display));
    if (isBlock) this.endLine();
    if (isNotable) this.notable = role;
    if (isCell) this.text += " | ";
    this.visitChildren(element, style, muted);
    if (isBlock) this.endLine();
    if (isNotable) this.notable = undefined;
  }

  private visitChildren(element: Element, style: CSSStyleDeclaration, muted: boolean): void {
    const folded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) {
        if (!folded || child.localName === "summary") this.visit(child, muted);
      } else if (child instanceof Text && !muted && !folded) {
        const { data } = child;
        if (!/\S/.test(data)) this.text &&= `${this.text} `;
        else if (style.visibility === "visible" && style.contentVisibility !== "hidden")
          this.text += transformed(data, style);
      }
    }
  }
}

/** Reads an element, or the whole page. An open dialog comes first, since it is what a person would see. */
export function outline(root?: Element): Line[] {
  const reader = new Reader();
  const dialogs = root
    ? []
    : everything().roots.flatMap((tree) => [...tree.querySelectorAll("dialog[open],[role$=dialog]")]);
  for (const dialog of dialogs.filter(isVisible).reverse()) {
    reader.lines.push({ role: "dialog", name: shownName(dialog) });
    reader.part(dialog);
    reader.lines.push({ role: "end" });
  }
  const top = root ?? document.body ?? document.documentElement;
  if (top) reader.part(top);
  tellApart(reader.elements);
  return reader.lines;
}
