// Accessible names, after the W3C's computation and Chrome's reading of it. internal/accuracy/testdata has a case
// for each rule, and docs/accuracy.md lists where the two differ.
import { allRoots, childrenOf, closest, contains, referenced, styleOf } from "./dom";
import { remembered, rememberedOnce } from "./memo";
import { DOC_LINKS, isCustom, roleOf, words } from "./roles";
import { mayGenerateContent } from "./sheets";
import { isSecret } from "./state";
import { isButtonInput, tidy, transformed } from "./text";

const NAMED_BY_CONTENT = words(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab term tooltip treeitem ${DOC_LINKS}`);

/** The content of these does not join the name of what holds them. */
const SELF_CONTAINED = words(`alert alertdialog application article banner blockquote combobox complementary contentinfo
  dialog document feed figure form grid group img listbox log main marquee menu menubar meter navigation note
  progressbar radiogroup scrollbar search separator slider spinbutton status table tablist tabpanel timer toolbar tree
  treegrid`);

/** These take no name of their own, so their titles do not join another's. */
const NAMELESS = words(`caption code definition deletion emphasis generic insertion mark none paragraph strong subscript
  superscript term time`);

/** These stand apart from the words around them, even in the same line. */
const SET_APART = words(`button checkbox combobox listbox menuitem menuitemcheckbox menuitemradio radio searchbox slider
  spinbutton switch tab textbox`);

const RANGES = words("meter progressbar scrollbar slider spinbutton");
const UNSPOKEN = words("script style noscript template title desc metadata symbol rt");
const OPAQUE = words("textarea iframe audio video");
const TYPES_WITH_PLACEHOLDER = words("email number password search tel text textarea url");

/** element.labels searches the whole document for each element, which is quadratic in a long form. */
const labelIndex = rememberedOnce(() => {
  const index = new Map<Element, HTMLLabelElement[]>();
  for (const root of allRoots()) {
    for (const label of root.querySelectorAll("label")) {
      const control = label.control;
      if (control) index.set(control, [...(index.get(control) ?? []), label]);
    }
  }
  return index;
});

export function labelsOf(element: Element): HTMLLabelElement[] {
  return labelIndex().get(element) ?? [];
}

interface Walk {
  /** What has spoken already. Only aria-labelledby makes it speak again. */
  visited: Set<Node>;
  /** Inside an aria-labelledby, which is not followed twice. */
  referenced?: boolean;
  /** A hidden element that was named as a label speaks all the same. */
  withHidden?: boolean;
}

/** Why an element is asked for its words: they are its own name, it labels another, or it lies within another. */
type Part = "own" | "label" | "content";

function isMuted(element: Element): boolean {
  return element.getAttribute("aria-hidden")?.toLowerCase() === "true" || element.hasAttribute("inert");
}

function isDrawn(element: Element): boolean {
  return element.checkVisibility() || styleOf(element).display === "contents";
}

function spokenLabel(label: Element, of: Element, walk: Walk): string {
  // A dialog mutes the whole page behind it, and the names there should stay as they were.
  const muted = closest(label, isMuted);
  const withHidden = !isDrawn(label) || styleOf(label).visibility !== "visible" || (!!muted && !contains(muted, of));
  return compute(label, { ...walk, withHidden }, "label");
}

function labelledBy(element: Element): readonly Element[] {
  // A script that sets the elements themselves leaves the attribute empty.
  if (element.getAttribute("aria-labelledby") === "") return element.ariaLabelledByElements ?? [];
  return referenced(element, element.hasAttribute("aria-labelledby") ? "aria-labelledby" : "aria-labeledby");
}

function fromReferences(element: Element, walk: Walk): string {
  if (walk.referenced) return "";
  return labelledBy(element)
    .map((label) => spokenLabel(label, element, { visited: walk.visited, referenced: true }))
    .join(" ");
}

function rangeValue(element: Element): string | undefined {
  const [text, now] = [element.getAttribute("aria-valuetext"), element.getAttribute("aria-valuenow")];
  if (text !== null) return text;
  if (now !== null) return String(Number(Number(now).toPrecision(6)) || 0);
  if (element instanceof HTMLInputElement) return element.value || undefined;
  const isGauge = element instanceof HTMLMeterElement || element instanceof HTMLProgressElement;
  return isGauge && element.hasAttribute("value") ? String(element.value) : undefined;
}

/** The value of a control that stands inside another element's name. */
function embeddedValue(element: Element, role: string, walk: Walk): string | undefined {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(" ");
  if (RANGES.has(role)) return rangeValue(element);
  if (role === "listbox") {
    const chosen = [...element.querySelectorAll("[role=option][aria-selected=true]")];
    return chosen.map((option) => compute(option, walk, "label")).join(" ") || undefined;
  }
  if (!["textbox", "searchbox", "combobox"].includes(role)) return undefined;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return isSecret(element) ? "" : element.value || undefined;
  }
  return fromContent(element, walk).trim() || undefined;
}

function fromMarkup(element: Element, walk: Walk): string {
  const attribute = (name: string): string => element.getAttribute(name) ?? "";
  const child = (selector: string): string => {
    const found = element.querySelector(`:scope > ${selector}`);
    return found ? compute(found, walk, "label") : "";
  };
  if (isButtonInput(element)) {
    return element.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[element.type] ?? "";
  }
  if (element instanceof HTMLInputElement) {
    if (element.type === "image") return attribute("alt") || attribute("value") || attribute("title") || "Submit";
    if (element.type === "file") return element.multiple ? "Choose Files" : "Choose File";
    return "";
  }
  if (element instanceof HTMLOptionElement) return element.label;
  if (element instanceof SVGElement) return element.querySelector(":scope > title")?.textContent ?? "";
  switch (element.localName) {
    case "img":
    case "area":
      return attribute("alt");
    case "optgroup":
      return attribute("label");
    case "fieldset":
      return child("legend");
    case "table":
      return child("caption");
    default:
      return "";
  }
}

function fromLabels(labels: Element[], walk: Walk): string {
  return labels
    .filter((label) => !walk.visited.has(label) && isDrawn(label) && !isMuted(label))
    .map((label) => compute(label, { ...walk, withHidden: false }, "label"))
    .join(" ");
}

function placeholderOf(element: Element): string {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const native = isField && TYPES_WITH_PLACEHOLDER.has(element.type) ? element.placeholder.trim() : "";
  return native || (element.getAttribute("aria-placeholder") ?? "");
}

function generated(element: Element, pseudo: "::before" | "::after"): string {
  if (!mayGenerateContent(element)) return "";
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  let alternative = false;
  for (const [token, quoted] of content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    // What follows a slash is spoken instead of what stands before it.
    if (token === "/") [text, alternative] = ["", true];
    text += (quoted ?? "").replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, hex?: string, plain?: string) =>
      hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (plain ?? ""),
    );
  }
  if (!text) return "";
  if (alternative) return ` ${text} `;
  return style.display === "inline" ? transformed(text, style) : ` ${transformed(text, style)} `;
}

function spokenChildren(element: Element, walk: Walk): Node[] {
  const folded = element instanceof HTMLDetailsElement && !element.open && !walk.withHidden;
  return folded ? [...element.querySelectorAll(":scope > summary:first-of-type")] : childrenOf(element);
}

/** A child's words, with a space on each side unless they run on with their neighbours. */
function fromChild(child: Element, walk: Walk): string {
  if (UNSPOKEN.has(child.localName)) return "";
  const { display } = styleOf(child);
  if (display === "none" && !walk.withHidden) return "";
  if (child.localName === "br" || child.localName === "wbr") return " ";
  const isInline = display.startsWith("inline") || display.startsWith("ruby");
  if (!walk.withHidden && isMuted(child)) return !isInline && isInFlow(child) ? " " : "";
  const text = compute(child, walk, "content");
  const runsOn = text ? (display === "inline" || display === "ruby") && !(child instanceof SVGElement) : isInline;
  return runsOn && !SET_APART.has(roleOf(child)) ? text : ` ${text} `;
}

function isInFlow(element: Element): boolean {
  const { display, position, float } = styleOf(element);
  return display !== "contents" && position !== "absolute" && position !== "fixed" && float === "none";
}

function fromContent(element: Element, walk: Walk): string {
  const style = styleOf(element);
  if (OPAQUE.has(element.localName) || (style.contentVisibility === "hidden" && !walk.withHidden)) return "";
  // What is not drawn has no lines to run on in, and no text from its styles.
  const drawn = !walk.withHidden || isDrawn(element);
  let text = drawn ? generated(element, "::before") : "";
  for (const child of spokenChildren(element, walk)) {
    if (child instanceof Element) {
      text += fromChild(child, walk);
    } else if (child instanceof Text && (walk.referenced || !walk.visited.has(child))) {
      walk.visited.add(child);
      // Slotted text is as visible as its host, whatever the slot is.
      const { visibility } = child.parentElement ? styleOf(child.parentElement) : style;
      if (!drawn) text += ` ${child.data} `;
      else if (walk.withHidden || visibility === "visible") text += transformed(child.data, style);
    }
  }
  if (drawn) text += generated(element, "::after");
  for (const owned of referenced(element, "aria-owns")) {
    if (!walk.visited.has(owned)) text += ` ${fromChild(owned, walk)} `;
  }
  return text;
}

function joinsOuterName(element: Element, role: string): boolean {
  if (element.hasAttribute("role")) return !SELF_CONTAINED.has(role);
  switch (element.localName) {
    case "details":
    case "footer":
    case "svg":
      return true;
    case "header":
      return false;
    case "table":
      // A table without headings only lays its content out.
      return !element.querySelector(":scope > :is(caption, thead, tfoot), :scope > * > tr > th");
    default:
      return !SELF_CONTAINED.has(role);
  }
}

function isNameless(element: Element, role: string): boolean {
  return NAMELESS.has(role) && !isCustom(element) && !element.matches("abbr,[tabindex]");
}

function compute(element: Element, walk: Walk, part: Part): string {
  const again = walk.visited.has(element);
  if (again && !walk.referenced) return "";
  walk.visited.add(element);
  const isOwn = part === "own";
  if (
    !isOwn &&
    (element instanceof HTMLSlotElement || (!walk.withHidden && styleOf(element).visibility !== "visible"))
  ) {
    return fromContent(element, walk);
  }
  const role = roleOf(element);
  // What does not come from the content stands apart from the words around it.
  const value = isOwn || again ? undefined : embeddedValue(element, role, walk);
  if (value !== undefined) return ` ${value} `;
  const stated = fromReferences(element, walk).trim() || element.getAttribute("aria-label")?.trim();
  if (stated) return ` ${stated} `;

  const labels = labelsOf(element);
  const marked = labels.length ? fromLabels(labels, walk) : role === "none" ? "" : fromMarkup(element, walk);
  // A label has the last word, even if it is empty or hidden.
  if (marked.trim() || (labels.length && isOwn)) return ` ${marked} `;

  const speaks = isOwn
    ? NAMED_BY_CONTENT.has(role)
    : part === "label" || walk.referenced || joinsOuterName(element, role);
  const content = speaks ? fromContent(element, walk) : "";
  if (content.trim()) return content;
  if (part === "content" && !walk.referenced && isNameless(element, role)) return content;
  const hint = element.getAttribute("title")?.trim() || (labels.length ? "" : placeholderOf(element));
  return hint ? ` ${hint} ` : content;
}

/** These may take their names from elsewhere. */
export const NAMED_APART = "[aria-labelledby],[aria-labeledby],[aria-owns],[hidden]";

const statedName = (element: Element): string => element.getAttribute("aria-label")?.trim() ?? "";

/** The words of a visible link or button that holds only text, or "" if more than those may name it. */
function plainText(element: Element): string {
  if (mayGenerateContent(element) || labelIndex().has(element)) return "";
  return transformed(element.textContent, getComputedStyle(element)).trim();
}

/** The name of such a link or button that is not NAMED_APART, or "" if it takes a walk. */
export const plainName = (element: Element): string => tidy(statedName(element) || plainText(element));

function isPlainLink(element: Element): boolean {
  const isLink = element instanceof HTMLAnchorElement && !element.childElementCount && roleOf(element) === "link";
  return isLink && getComputedStyle(element).visibility === "visible";
}

export const nameOf = remembered((element: Element) => {
  // The commonest cases, without the cost of a walk.
  const stated = !element.matches(NAMED_APART) && (statedName(element) || (isPlainLink(element) && plainText(element)));
  return tidy(stated || compute(element, { visited: new Set() }, "own"));
});

/** The texts that label an element: each <label> on its own, hidden or not, and those that ARIA gives. */
export function labelTextsOf(element: Element): string[] {
  const walk = (): Walk => ({ visited: new Set([element]) });
  const texts = labelsOf(element).map((label) => spokenLabel(label, element, walk()));
  texts.push(fromReferences(element, walk()), element.getAttribute("aria-label") ?? "");
  return texts.map(tidy).filter(Boolean);
}
