import { make, rendered } from "./dom.ts";
import { insertion, type Takes } from "./insert.ts";

interface Problem {
  message: string;
  line: number;
  column: number;
}

interface Verdict {
  problems: Problem[];
  preview: string;
}

const checkAfterMs = 250;
const tokens = /("(?:[^"\\]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*|true|false|null/g;
/** A longer line is shown without colours. */
const maxPaintedLine = 2000;

/** Where the commands stand in each language. */
const listsOf: Record<string, Takes> = {
  commands: (_, depth) => depth === 1,
  steps: (key, depth) => depth === 3 && key === "commands",
  macro: (key, depth) => depth === 2 && ["steps", "confirm", "signIn"].includes(key),
};

function paintLine(text: string, number: number, isWrong: boolean): HTMLElement {
  const line = make("div", isWrong ? "wrong" : "", make("span", "at", String(number)));
  let end = 0;
  for (const match of text.length > maxPaintedLine ? [] : text.matchAll(tokens)) {
    const token = match[1] ?? match[0];
    line.append(text.slice(end, match.index), make("span", match[2] ? "key" : match[1] ? "text" : "literal", token));
    end = match.index + token.length;
  }
  line.append(text.slice(end));
  return line;
}

/** A textarea does the editing. Its text is transparent, and the lines in view are painted behind it. */
class Editor {
  private problems: Problem[] = [];
  private timer = 0;
  private checking?: AbortController;

  constructor(
    private readonly root: HTMLElement,
    private readonly input: HTMLTextAreaElement,
  ) {
    root.classList.add("painted");
    input.addEventListener("input", () => {
      this.paint();
      this.checking?.abort();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.check(), checkAfterMs);
    });
    input.addEventListener("scroll", () => this.paint());
    input.addEventListener("keydown", (event) => this.press(event));
    this.part("inserter button").onclick = () => this.insert();
    new ResizeObserver(() => this.paint()).observe(input);
    this.check();
  }

  private part(name: string): HTMLElement {
    return this.root.querySelector(`.${name}`) as HTMLElement;
  }

  private get lineHeight(): number {
    return Number.parseFloat(getComputedStyle(this.input).lineHeight);
  }

  private paint() {
    const { value, scrollTop, scrollLeft, clientHeight } = this.input;
    const height = this.lineHeight;
    const first = Math.max(0, Math.floor(scrollTop / height) - 1);
    const shown = value.split("\n").slice(first, first + Math.ceil(clientHeight / height) + 2);
    const wrong = new Set(this.problems.map((problem) => problem.line));
    const lines = make("div", "", ...shown.map((text, i) => paintLine(text, first + i + 1, wrong.has(first + i + 1))));
    lines.style.translate = `${-scrollLeft}px ${first * height - scrollTop}px`;
    this.part("paint").replaceChildren(lines);
  }

  /** Enter keeps the indentation, and with Ctrl it sends the form. Tab is left to move the focus. */
  private press(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) return this.input.form?.requestSubmit();
    const before = this.input.value.slice(0, this.input.selectionStart);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    // Unlike setRangeText, this keeps the history for undo.
    document.execCommand("insertText", false, `\n${/^ */.exec(line)?.[0]}${/[[{]$/.test(line) ? "  " : ""}`);
  }

  /** Puts an example after the step or the command at the caret, or at the end if the text has not been touched. */
  private insert() {
    const option = this.part("inserter option:checked") as HTMLOptionElement;
    const language = "step" in option.dataset ? "commands" : (this.root.dataset.editor ?? "");
    const { value, selectionStart } = this.input;
    const edit = insertion(value, selectionStart || value.length, option.value, listsOf[language] ?? (() => false));
    if (!edit) {
      this.part("verdict").replaceChildren(make("p", "warn", "There is no list here that this could go into."));
      return;
    }
    this.input.focus();
    this.input.setSelectionRange(edit.at, edit.at);
    document.execCommand("insertText", false, edit.text);
  }

  private async check() {
    this.checking = new AbortController();
    const { signal } = this.checking;
    try {
      const address = `/editor/check?language=${this.root.dataset.editor}`;
      const response = await fetch(address, { method: "POST", body: this.input.value, signal });
      if (!response.ok) throw new Error(response.status === 401 ? "you are signed out" : response.statusText);
      this.show(await response.json());
    } catch (error) {
      const reason = error instanceof Error ? error.message : error;
      if (!signal.aborted) this.part("verdict").replaceChildren(make("p", "warn", `Not checked: ${reason}`));
    }
  }

  private show({ problems, preview }: Verdict) {
    this.problems = problems;
    this.input.setAttribute("aria-invalid", String(problems.length > 0));
    const lines = problems.map((problem) => {
      if (!problem.line) return make("p", "bad", problem.message);
      const button = make("button", "plain small", `Line ${problem.line}`);
      button.type = "button";
      button.onclick = () => this.goTo(problem);
      return make("p", "bad", button, " ", problem.message);
    });
    this.part("verdict").replaceChildren(...(lines.length > 0 ? lines : [make("p", "good", "No problems")]));
    if (problems.length === 0) this.part("preview").replaceChildren(rendered(preview));
    this.part("preview").classList.toggle("stale", problems.length > 0);
    this.paint();
  }

  private goTo({ line, column }: Problem) {
    const lines = this.input.value.split("\n");
    const inLine = [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
    const offset = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, inLine);
    this.input.focus();
    this.input.setSelectionRange(offset, offset);
    this.input.scrollTop = (line - 1) * this.lineHeight - this.input.clientHeight / 2;
  }
}

export function startEditors() {
  for (const root of document.querySelectorAll<HTMLElement>("[data-editor]")) {
    const input = root.querySelector("textarea");
    if (input) new Editor(root, input);
  }
}
