import { announce, rendered } from "./dom.ts";
import { wordTimes } from "./times.ts";

/** Two nodes with one key stand for the same thing. A link or a button never turns into another under the pointer. */
function keyOf(node: Node): string {
  if (!(node instanceof Element)) return node.nodeName;
  const purpose = node.matches("button") ? node.textContent : node.getAttribute("href");
  return `${node.nodeName} ${node.getAttribute("id") ?? ""} ${purpose ?? ""}`;
}

function update(old: Node, fresh: Node) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("form[data-dirty], [data-editor]") || old.isEqualNode(fresh)) return;
  if (old instanceof HTMLDetailsElement) fresh.toggleAttribute("open", old.open);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  morph(old, fresh);
}

/** Makes the children of old like those of fresh. What stays keeps its focus, its scrolling and what was typed. */
function morph(old: Node, fresh: Node) {
  const spare = Map.groupBy(old.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((node) => ({ node, kept: spare.get(keyOf(node))?.shift() }));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = old.firstChild;
  for (const { node, kept } of pairs) {
    if (kept) update(kept, node);
    if (kept && kept === next) next = kept.nextSibling;
    else old.insertBefore(kept ?? node, next);
  }
}

/** Keeps a live page as the server has it. A hidden tab lets go, since a browser has few connections to one server. */
export function follow() {
  const content = document.getElementById("content");
  let source: EventSource | undefined;
  let isCut = false;
  const connect = () => {
    source?.close();
    if (!content?.dataset.live || document.hidden) return;
    const events = new EventSource(content.dataset.live);
    source = events;
    const hear = (name: string, isLast: boolean, act: (text: string) => void) =>
      events.addEventListener(name, (event) => {
        if (isLast) {
          events.close();
          delete content.dataset.live;
        }
        act(JSON.parse(event.data));
      });
    hear("content", false, (html) => {
      const fresh = rendered(html);
      wordTimes(fresh);
      morph(content, fresh);
      if (isCut) announce("", "");
      isCut = false;
    });
    hear("end", true, () => {});
    hear("go", true, (address) => location.assign(address));
    hear("stop", true, (reason) => announce("warn", `This page no longer updates. ${reason}`));
    events.onerror = () => {
      isCut = true;
      const advice = events.readyState === EventSource.CLOSED ? "Reload the page." : "Trying again…";
      announce("warn", `The connection to the server is lost. ${advice}`);
    };
  };
  document.addEventListener("visibilitychange", connect);
  // Leaving the page cuts the stream, which is no loss to tell of.
  addEventListener("pagehide", () => source?.close());
  connect();
}
