import { $, listen, report } from "./dom";
import { click, css, type Page, type Scene, step, text, type } from "./scene";

const confirming: Page = {
  html: `<button id="go">Go</button>`,
  script: () => listen("go", "click", () => report(confirm("Sure?"))),
};
const prompting: Page = {
  html: `<button id="go">Go</button>`,
  script: () => listen("go", "click", () => report(prompt("Name?", "untitled"))),
};
const clinging: Page = {
  html: `<input id="f"><a href="/away">Leave</a>`,
  script: () => addEventListener("beforeunload", (event) => event.preventDefault()),
};
const away = { "/away": { html: "", script: () => report("left") } };
const go = click(text("Go"));

export const dialogs: Scene[] = [
  {
    name: "a planned answer holds for one dialog",
    ...confirming,
    steps: [step("dialog", "accept"), go, step("dialog", "dismiss"), go, go],
    questions: [{ code: "DIALOG_OPEN", says: `the confirm "Sure?"`, choice: "continue" }],
    received: ["true", "false", "true"],
  },
  {
    name: "retry looks again without clicking again, and skip dismisses",
    ...confirming,
    steps: [go],
    questions: [
      { code: "DIALOG_OPEN", choice: "retry" },
      { code: "DIALOG_OPEN", choice: "skip" },
    ],
    received: ["false"],
    warnings: ["dismissed"],
  },
  {
    name: "two answers for the two dialogs of one click, and none left over",
    html: `<button id="go">Go</button><button>Nothing</button>`,
    script: () => listen("go", "click", () => report([confirm("One?"), confirm("Two?")])),
    steps: [step("dialog", "accept"), click(text("Nothing")), step("dialog", "dismiss"), step("dialog", "accept"), go],
    received: ["false,true"],
  },
  {
    name: "a planned answer does not reach into the next row",
    ...confirming,
    rows: [{ n: "1" }, { n: "2" }],
    steps: [step("if", "{{n}} == 1"), step("dialog", "accept"), step("else"), go, step("endIf")],
    questions: [{ code: "DIALOG_OPEN", choice: "skip" }],
    received: ["false"],
    warnings: ["dismissed"],
  },
  {
    name: "a prompt takes text, or keeps its own",
    ...prompting,
    steps: [step("dialog", "accept", { text: "Plan {{$row}}" }), go, step("dialog", "accept"), go, go],
    questions: [{ code: "DIALOG_OPEN", choice: "continue", value: "asked" }],
    received: ["Plan 1", "untitled", "asked"],
  },
  {
    name: "alerts as the page loads, from a timer and in the middle of typing",
    html: `<input id="f"><button id="go">Go</button>`,
    script() {
      alert("Welcome");
      setTimeout(() => alert("Still there?"), 30);
      listen("f", "keydown", () => alert("A key"), { once: true });
      listen("go", "click", () => report($("f").value));
    },
    steps: [step("wait", "100"), type(css("#f"), "abc"), go],
    received: ["abc"],
  },
  {
    name: "a confirm in a cross-site frame",
    html: `<iframe src="%CROSS%/inner"></iframe>`,
    pages: { "/inner": confirming },
    steps: [step("dialog", "accept"), go],
    received: ["true"],
  },
  {
    name: "a confirm that comes after a request",
    html: `<button id="go">Go</button>`,
    script: () => listen("go", "click", () => fetch("/answer?delay=100").then(() => report(confirm("Replace?")))),
    steps: [step("dialog", "accept"), go],
    received: ["true"],
  },
  {
    name: "an alert in a popup, which holds its opener too",
    html: `<button id="open">Open</button><button id="go">Go</button>`,
    script() {
      listen("open", "click", () => open("")?.alert("Hello"));
      listen("go", "click", () => report("go"));
    },
    steps: [click(text("Open")), go],
    received: ["go"],
  },
  {
    name: "leaving is refused, and then allowed",
    ...clinging,
    pages: away,
    steps: [
      click(css("#f")),
      step("dialog", "dismiss"),
      click(text("Leave")),
      step("dialog", "dismiss"),
      step("navigate", "%ORIGIN%/away"),
      click(text("Leave")),
    ],
    questions: [{ code: "DIALOG_OPEN", says: "whether to leave", choice: "continue" }],
    received: ["left"],
  },
  {
    name: "the next row is not held up by unsaved changes",
    ...clinging,
    rows: [{ n: "1" }, { n: "2" }],
    steps: [click(css("#f")), type(css("#f"), "{{n}}")],
  },
];
