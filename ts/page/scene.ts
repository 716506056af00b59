// The page as repair needs it: every element on show, with what it is called and how it is marked up. Go compares.
import { childrenOf, isFrameOwner, isVisible, parentOf, styleOf } from "./dom";
import { BadLocator, find } from "./locate";
import { markOf } from "./mark";
import { labelsOf, nameOf } from "./names";
import { isControl, roleOf } from "./roles";
import { isCheckable, isDisabled, isEditable } from "./state";
import { hasText, isButtonInput, SILENT, shorten, tidy } from "./text";
import type { Answer, Kind, Scene, SceneNode, Target } from "./types";

const MAX_NODES = 60_000;
const MAX_TEXT = 120;
const MAX_OPTIONS = 4;

const TEST_ID = /^data-(testid|test-id|test|cy|qa)$/;
const WORDED = new Set(["placeholder", "title", "alt", "aria-label", "autocomplete", "for"]);

function kindOf(element: Element, role: string): Kind {
  if (element.matches("input[type=file i]")) return "file";
  if (element instanceof HTMLSelectElement) return "choice";
  if (isEditable(element)) return "field";
  if (role === "combobox" || role === "listbox") return "choice";
  if (role !== "button" && isCheckable(element)) return "toggle";
  if (isControl(element) || element.localName === "a") return "press";
  return isFrameOwner(element) ? "frame" : role === "heading" ? "heading" : "other";
}

/** Fills in what the attributes say. A field's value is never among it. */
function readAttributes(element: Element, node: SceneNode): void {
  const hints: string[] = [];
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    const value = shorten(element.getAttribute(name) ?? "", name === "class" ? 300 : MAX_TEXT);
    if (name === "id" || name === "class" || name === "type") node[name] = value;
    else if (name === "name") node.field = value;
    else if (name === "href" || name === "xlink:href" || (name === "src" && !value.startsWith("data:")))
      node.link = value;
    else if (TEST_ID.test(name)) node.testId = value;
    else if (WORDED.has(name) || (name === "value" && isCheckable(element))) hints.push(value);
    else if (name.startsWith("data-") && name !== "data-value" && /^[a-z][a-z_-]{2,30}$/i.test(value))
      hints.push(value);
  }
  if (element instanceof HTMLSelectElement) {
    for (const option of [...element.options].slice(0, MAX_OPTIONS)) hints.push(shorten(option.label, 40));
  }
  if (hints.length) node.hints = hints.join(" ");
}

export function boxOf(element: Element): number[] {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + scrollX, y + scrollY, width, height].map(Math.round);
}

function nodeOf(element: Element, parent: number): SceneNode {
  const role = roleOf(element);
  const kind = kindOf(element, role);
  const node: SceneNode = { parent, tag: element.localName, kind, box: boxOf(element) };
  if (role !== "generic") node.role = role;
  if (kind !== "other" || role === "img") node.name = shorten(nameOf(element), MAX_TEXT) || undefined;
  if (kind !== "other" && isDisabled(element)) node.disabled = true;
  // A styled checkbox or file field hides the real one behind its label.
  if (!isVisible(element) && !((kind === "toggle" || kind === "file") && labelsOf(element).some(isVisible))) {
    node.hidden = true;
  }
  if (element.matches("[aria-busy=true],progress:indeterminate,[role=progressbar]:not([aria-valuenow])"))
    node.busy = true;
  readAttributes(element, node);
  if (element.localName === "svg") {
    const part = element.querySelector("use,path");
    node.link = shorten(
      part?.getAttribute("d") ?? part?.getAttribute("href") ?? part?.getAttribute("xlink:href") ?? "",
      60,
    );
  }
  return node;
}

/** The elements of the latest scene, by their place in it. */
let cast: (Element | undefined)[] = [];

export const sceneElement = (index: number): Element | undefined =>
  cast[index]?.isConnected ? cast[index] : undefined;

/** `located` are the elements that the target's own locators match. They are in the scene even when hidden. */
export function sceneOf(root: Element, located: Element[], text: string): Scene {
  const needed = new Set<Element>();
  for (const element of located) {
    for (let up: Element | null = element; up && !needed.has(up); up = parentOf(up)) needed.add(up);
  }
  const nodes: SceneNode[] = [];
  cast = [];
  const visit = (element: Element, parent: number): void => {
    const tag = element.localName;
    const isSilent = SILENT.has(tag) && tag !== "textarea" && tag !== "iframe";
    const isOff = styleOf(element).display === "none" && !element.matches("[type=checkbox],[type=radio],[type=file]");
    if (nodes.length > MAX_NODES || ((isSilent || isOff) && !needed.has(element))) return;
    const node = nodeOf(element, parent);
    if (text && !hasText(element, text)) node.outside = true;
    const at = nodes.push(node) - 1;
    cast[at] = element;
    if (isButtonInput(element) && !node.hidden)
      nodes.push({ parent: at, text: shorten(tidy(element.value), MAX_TEXT) });
    const isWhole = node.kind === "field" || node.kind === "frame" || tag === "select" || tag === "svg";
    for (const child of childrenOf(element)) {
      if (child instanceof Element) {
        if (!isWhole || needed.has(child)) visit(child, at);
      } else if (child instanceof Text && !isWhole && !node.hidden && /\S/.test(child.data)) {
        nodes.push({ parent: at, text: shorten(tidy(child.data.trim().slice(0, MAX_TEXT * 4)), MAX_TEXT) });
      }
    }
  };
  visit(root, -1);
  const [only] = located;
  const isTooLarge = nodes.length > MAX_NODES;
  const matched = new Set(located);
  return {
    url: location.href,
    nodes: isTooLarge ? [] : nodes,
    located: isTooLarge ? [] : cast.flatMap((element, at) => (element && matched.has(element) ? [at] : [])),
    mark: only && located.length === 1 ? markOf(only) : undefined,
  };
}

/**
 * Gives the part of the document in which a target's element may be, as one text. Without `found`, it looks
 * for the target's matches itself.
 */
export function scene(target: Target, found?: Element): string | undefined {
  let root: Element | null = document.body ?? document.documentElement;
  if (target.within) {
    const { status, elements } = find(target.within, { scope: true });
    root = status === "ok" ? (elements[0] ?? null) : null;
  }
  if (!root) return undefined;
  const located = found ? [found] : find(target, { hidden: true }).elements;
  return JSON.stringify(sceneOf(root, located, tidy(target.hasText ?? "")));
}

export function lookAround(target: Target): Answer {
  try {
    const text = scene(target);
    return text ? { status: "ok", scene: text } : { status: "missing" };
  } catch (error) {
    if (error instanceof BadLocator) return { status: "invalid", seen: error.message };
    throw error;
  }
}
