// The page's half of internal/accuracy. It runs in an isolated world, as the runtime does.
import { everything } from "../page/dom";
import { forget } from "../page/memo";
import { nameOf } from "../page/names";
import { isControl, roleOf } from "../page/roles";
import { shorten } from "../page/text";
import { installAliases } from "../page/unmask";

const POLL_MS = 100;

/** Rote's view of one element. */
interface Reading {
  tag: string;
  role: string;
  name: string;
  control: boolean;
  markup: string;
}

function read(element: Element): Reading {
  return {
    tag: element.localName,
    role: roleOf(element),
    name: nameOf(element),
    control: isControl(element),
    markup: shorten(element.outerHTML.replace(/\s+/g, " "), 300),
  };
}

function elements(): Element[] {
  forget();
  return everything().elements;
}

/** One reading for each of elements(), in the same order. */
function readings(): Reading[] {
  return elements().map(read);
}

/** Waits until the page has loaded, and has had the same number of elements for a while. */
async function settle(quietMs: number): Promise<void> {
  for (let count = -1, quiet = 0; quiet < quietMs; ) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const now = elements().length;
    quiet = now === count && document.readyState === "complete" ? quiet + POLL_MS : 0;
    count = now;
  }
}

installAliases();
Object.assign(globalThis, { accuracy: { elements, readings, settle } });
