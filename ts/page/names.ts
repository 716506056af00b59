// Accessible names, after the W3C's computation and Chrome's reading of it.
import { childrenOf, everything, referenced, styleOf } from "./dom";
import { remembered, rememberedOnce } from "./memo";
import { roleOf, words } from "./roles";
import { isButtonInput, tidy, transformed } from "./text";

const NAMED_BY_CONTENT = words(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab term tooltip treeitem`);

/** The content of these does not join the name of what holds them. */
const SELF_CONTAINED = words(`alert alertdialog application article banner complementary contentinfo dialog document
  feed figure form grid group img listbox log main menu menubar navigation radiogroup search separator status table
  tablist tabpanel timer toolbar tree treegrid`);

const UNSPOKEN = words("script style noscript template");

/** element.labels searches the whole document for each element, which is quadratic in a long form. */
const labelIndex = rememberedOnce(() => {
  const index = new Map<Element, HTMLLabelElement[]>();
  for (const root of everything().roots) {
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
  visited: Set<Element>;
  /** Inside an aria-labelledby, which is not followed twice. */
  referenced?: boolean;
  /** A hidden element that was named as a label speaks all the same. */
  withHidden?: boolean;
}

function isSilenced(element: Element): boolean {
  return element.getAttribute("aria-hidden") === "true" || styleOf(element).display === "none";
}

function spokenLabel(label: Element, walk: Walk): string {
  const withHidden = isSilenced(label) || (!label.checkVisibility({ visibilityProperty: true }) && !isWrapper(label));
  return compute(label, { ...walk, withHidden }, true);
}

function isWrapper(element: Element): boolean {
  return styleOf(element).display === "contents";
}

function fromReferences(element: Element, walk: Walk): string {
  if (walk.referenced) return "";
  const labels = referenced(element, "aria-labelledby");
  return labels.map((label) => spokenLabel(label, { visited: new Set(), referenced: true })).join(" ");
}

/** The value of a control that stands inside another element's name. */
function embeddedValue(element: Element): string | undefined {
  const role = roleOf(element);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(" ");
  if (["slider", "spinbutton", "progressbar", "meter"].includes(role)) {
    const stated = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
    if (stated !== null) return stated;
  } else if (!["textbox", "searchbox", "combobox"].includes(role)) {
    return undefined;
  }
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return undefined;
  return element.type === "password" ? "" : element.value || undefined;
}

function fromMarkup(element: Element, walk: Walk): string {
  const labelled = labelsOf(element)
    .map((label) => spokenLabel(label, walk))
    .join(" ");
  if (labelled.trim()) return labelled;
  const attribute = (name: string): string => element.getAttribute(name) ?? "";
  const child = (selector: string): string => {
    const found = element.querySelector(`:scope > ${selector}`);
    return found ? compute(found, walk, true) : "";
  };
  if (isButtonInput(element)) {
    return element.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[element.type] ?? "";
  }
  if (element instanceof SVGElement) return element.querySelector(":scope > title")?.textContent ?? "";
  switch (element.localName) {
    case "input":
      if (attribute("type") === "image")
        return attribute("alt") || attribute("value") || attribute("title") || "Submit";
      return attribute("type") === "file" && !attribute("title") ? "Choose File" : "";
    case "img":
    case "area":
      return attribute("alt");
    case "option":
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

function generated(element: Element, pseudo: "::before" | "::after"): string {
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
  return style.display === "inline" && !alternative ? text : ` ${text} `;
}

function fromContent(element: Element, walk: Walk): string {
  const style = styleOf(element);
  const speaks = walk.withHidden || style.visibility === "visible";
  let text = generated(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text && speaks) text += transformed(child.data, style);
    if (!(child instanceof Element) || UNSPOKEN.has(child.localName)) continue;
    if (!walk.withHidden && isSilenced(child)) continue;
    const part = compute(child, walk, false);
    const flows = ["inline", "contents"].includes(styleOf(child).display) && !child.matches("br,img,svg,[aria-label]");
    text += flows ? part : ` ${part} `;
  }
  return text + generated(element, "::after");
}

function compute(element: Element, walk: Walk, asLabel: boolean): string {
  if (walk.visited.has(element)) return "";
  const isRoot = walk.visited.size === 0 && !asLabel;
  walk.visited.add(element);
  if (!isRoot && !walk.withHidden && styleOf(element).visibility !== "visible") return fromContent(element, walk);
  const value = isRoot ? undefined : embeddedValue(element);
  if (value !== undefined) return value;

  const role = roleOf(element);
  const stated =
    fromReferences(element, walk).trim() ||
    element.getAttribute("aria-label")?.trim() ||
    (role === "none" ? "" : fromMarkup(element, walk).trim());
  if (stated) return stated;
  const speaksContent = isRoot
    ? NAMED_BY_CONTENT.has(role)
    : asLabel || walk.referenced || element.localName === "svg" || !SELF_CONTAINED.has(role);
  const content = speaksContent && element.localName !== "textarea" ? fromContent(element, walk) : "";
  if (content.trim() || (!isRoot && !asLabel && ["generic", "none"].includes(role))) return content;
  const hints = ["title", "placeholder", "aria-placeholder"].map((name) => element.getAttribute(name)?.trim());
  return hints.find(Boolean) ?? content;
}

export const nameOf = remembered((element: Element) => tidy(compute(element, { visited: new Set() }, false)));

/** The texts that label an element: each <label> on its own, and those that ARIA gives. */
export function labelTextsOf(element: Element): string[] {
  const texts = labelsOf(element).map((label) => spokenLabel(label, { visited: new Set([element]) }));
  texts.push(fromReferences(element, { visited: new Set() }), element.getAttribute("aria-label") ?? "");
  return texts.map(tidy).filter(Boolean);
}
