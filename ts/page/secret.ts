// Typing a saved secret, and keeping it out of pictures.
import { allRoots, everything, type Root, rootOf } from "./dom";
import { armedWatch } from "./guard";
import { forget } from "./memo";
import { nextFrame, nextTask, signal } from "./signals";
import { isSecret, isTextField, markSecret } from "./state";
import { KeyWatch } from "./typing";

/** Some text, and the key that gives it if it is typed and not pasted. */
interface Stroke {
  text: string;
  key?: { code: string; keyCode: number; shiftKey: boolean };
}

/** Unlike location.origin, this is inherited by a blank frame and "null" in a sandboxed one. */
export function documentOrigin(): string {
  return self.origin;
}

const BUBBLING = { bubbles: true, cancelable: true, composed: true };

/** Whether the page lets the key through. */
function tell(field: Element, type: string, { text, key }: Stroke): boolean {
  if (!key) return true;
  const charCode = type === "keypress" ? (text.codePointAt(0) ?? 0) : 0;
  const keyCode = charCode || key.keyCode;
  const init = { ...BUBBLING, ...key, key: text, keyCode, charCode, which: keyCode, view: window };
  const goesOn = field.dispatchEvent(new KeyboardEvent(type, init));
  forget();
  return goesOn;
}

/**
 * The browser hands a real key to whichever document has the focus when the key arrives, and that may be another site's
 * by then. So a secret is typed from inside the document whose origin was checked, and ends with it. The edits are
 * trusted ones; the key events around them are not.
 */
export async function typeSecret(strokes: Stroke[]): Promise<string> {
  const watch = armedWatch();
  if (!(watch instanceof KeyWatch)) return "";
  const hasFocus = (): boolean => {
    forget();
    const has = watch.beforeKey();
    markSecret(watch.field);
    signal(has ? "hit" : "missed");
    return has;
  };
  for (const [at, stroke] of strokes.entries()) {
    // The page's timers run between two keys, as they do for a person.
    if (at > 0) await nextTask();
    if (armedWatch() !== watch || !hasFocus()) return "";
    const edit = new InputEvent("beforeinput", { ...BUBBLING, inputType: "insertText", data: stroke.text });
    const goesOn = tell(watch.field, "keydown", stroke) && tell(watch.field, "keypress", stroke);
    if (goesOn && watch.field.dispatchEvent(edit)) {
      if (!hasFocus()) return "";
      document.execCommand("insertText", false, stroke.text);
    }
    // Frameworks redraw in a microtask.
    await undefined;
    forget();
    watch.afterKey();
    tell(watch.field, "keyup", stroke);
    watch.afterKey();
  }
  return watch.difference(strokes.map(({ text }) => text).join(""));
}

/** What one picture may have to hide, and how to undo what it has hidden. */
interface Cover {
  nodes: Node[];
  undo: (() => void)[];
}

const covers = new Map<string, Cover>();

/** Gives every text that the document may draw. Go picks those with a secret, since no document is told the values. */
export function textsToCover(id: string): string[] {
  const nodes: Node[] = everything().elements.filter((element) => isTextField(element) && element.type !== "password");
  for (const root of allRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.nodeValue?.trim() && !node.parentElement?.matches("script,style")) nodes.push(node);
    }
  }
  covers.set(id, { nodes, undo: [] });
  return nodes.map((node) => (node instanceof Element && isTextField(node) ? node.value : (node.nodeValue ?? "")));
}

/** Blacks out those texts and the secret fields. An animation and a highlight leave the page's markup as it is. */
export async function cover(id: string, picked: number[]): Promise<void> {
  const { nodes, undo } = covers.get(id) ?? { nodes: [], undo: [] };
  const fields = nodes.filter((node) => node instanceof Element && isTextField(node) && node.value && isSecret(node));
  const [name, highlight, roots] = [`rote-${id}`, new Highlight(), new Set<Root>()];
  for (const node of new Set([...fields, ...picked.map((at) => nodes[at])])) {
    if (node instanceof Element) {
      const black = { filter: "brightness(0)", backgroundColor: "black", color: "transparent" };
      const animation = node.animate([black, black], { fill: "forwards" });
      undo.push(() => animation.cancel());
    } else if (node) {
      const range = new Range();
      range.selectNodeContents(node);
      highlight.add(range);
      roots.add(rootOf(node));
    }
  }
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`::highlight(${name}) { color: black; background-color: black; text-shadow: none }`);
  for (const root of roots) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    CSS.highlights.set(name, highlight);
    undo.push(() => {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
      CSS.highlights.delete(name);
    });
  }
  // A cross-site frame is drawn by a process of its own, which the picture does not wait for.
  if (undo.length) await nextFrame().then(nextFrame);
}

export function uncover(id: string): void {
  for (const undo of covers.get(id)?.undo ?? []) undo();
  covers.delete(id);
}
