// The recorder's bar.
import { later } from "./kit";
import { add, button, make } from "./layer";
import { report } from "./report";
import type { Command, Purpose, State } from "./types";

const HINTS = { assert: "Click what to check", extract: "Click what to read" };

/** How long Go may take to answer a command before it is taken to have gone. */
const PATIENCE_MS = 3000;

/** Counts the states that Go has sent. */
let answers = 0;

function send(value: Command): void {
  const before = answers;
  report({ kind: "command", value });
  later(() => answers === before && built?.bar.remove(), PATIENCE_MS);
}

function build() {
  const command = (words: string, value: Command, className?: string): HTMLButtonElement =>
    button(words, () => send(value), className);
  const toggle = (words: string, purpose: Purpose): HTMLButtonElement => {
    const made = button(words, () => send(made.ariaPressed === "true" ? "resume" : purpose));
    return made;
  };
  const parts = {
    assert: toggle("Assert", "assert"),
    extract: toggle("Extract", "extract"),
    undo: command("Undo", "undo"),
    finish: command("Finish", "finish", "main"),
    move: button("↕", () => bar.classList.toggle("high"), "soft"),
  };
  const [title, count] = [make("span", "title"), make("span", "count soft")];
  const status = make("span", "status", make("span", "dot"), title, count);
  const bar = make("div", "panel bar", status, ...Object.values(parts));
  Object.assign(bar, { role: "toolbar", ariaLabel: "Rote's recorder" });
  parts.move.title = parts.move.ariaLabel = "Move the bar";
  // Tab must lead through the page as it does without the bar.
  for (const part of bar.querySelectorAll("button")) part.tabIndex = -1;
  return { bar, title, count, ...parts };
}

let built: ReturnType<typeof build> | undefined;

export function showBar({ bar, pointing, steps = 0 }: State): void {
  answers++;
  if (!bar || self !== top) {
    built?.bar.remove();
    return;
  }
  built ??= build();
  built.title.textContent = pointing ? HINTS[pointing] : "Recording";
  built.count.textContent = pointing ? "Esc cancels" : `${steps} step${steps === 1 ? "" : "s"}`;
  built.assert.ariaPressed = String(pointing === "assert");
  built.extract.ariaPressed = String(pointing === "extract");
  built.undo.disabled = steps === 0;
  add(built.bar);
}
