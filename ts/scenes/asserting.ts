import { $, listen, report, shadow } from "./dom";
import { briefly, click, css, label, on, type Scene, step, text } from "./scene";

const order = `<title>Order 41</title><h1>Order A.1 ships in 3 days</h1>
  <a href="/help?a=1" aria-current="page">Help</a><label>Code <input value="AB-12"></label>`;

const fails = (code: string, says: string): Pick<Scene, "status" | "error"> => ({
  status: "failed",
  error: { code, says },
});

export const asserting: Scene[] = [
  {
    name: "patterns, attributes and their opposites",
    html: order,
    vars: { order: "A.1", other: "A.." },
    steps: [
      step("assert", "textMatches:Order {{order}} ships in \\d+ days"),
      on("assert", css("h1"), "notTextMatches:Order {{other}}"),
      step("assert", "notTextContains:Cancelled"),
      step("assert", "titleMatches:^Order \\d+$"),
      step("assert", "urlMatches:/$"),
      step("assert", "notUrlContains:login"),
      on("assert", label("Code"), "valueMatches:(?i)^ab-\\d\\d$"),
      on("assert", label("Code"), "notValueEquals:"),
      on("assert", text("Help"), "attrEquals:/help?a=1", { attr: "href" }),
      on("assert", text("Help"), "attrContains:%ORIGIN%/help", { attr: "href" }),
      on("assert", text("Help"), "attrExists", { attr: "aria-current" }),
      on("assert", text("Help"), "notAttrEquals:true", { attr: "aria-disabled" }),
    ],
  },
  {
    name: "a false attribute says what was there",
    html: order,
    steps: [on("assert", text("Help"), "attrMatches:^step$", { attr: "aria-current", ...briefly })],
    ...fails("ASSERTION_FAILED", `its aria-current was "page"`),
  },
  {
    name: "a denial does not pass for a broken locator",
    html: `<p id="status">All is well</p>`,
    steps: [on("assert", css("#state"), "notTextContains:Error", briefly)],
    ...fails("ASSERTION_FAILED", "nothing matched"),
  },
  {
    name: "a denial waits for an answer that outlasts the wait between steps",
    html: "<p>Loading</p>",
    script: () => fetch("/answer?delay=3300&record=answered"),
    steps: [step("assert", "notTextContains:Error"), step("request", "/answer?record=judged")],
    received: ["answered", "judged"],
  },
  {
    name: "a denial waits once for a long poll",
    html: "<p>Inbox</p>",
    script: () => fetch("/never"),
    steps: [step("assert", "notTextContains:Error", briefly), step("assert", "notTitleContains:Error", briefly)],
    warnings: ["taken for a long poll"],
  },
  {
    name: "a denial waits for what a timer draws",
    html: `<button id="go">Go</button><p id="status">Ready</p>`,
    script: () => listen("go", "click", () => setTimeout(() => $("status").append(" Error"), 100)),
    steps: [click(text("Go")), on("assert", css("#status"), "notTextContains:Error", { timeoutMs: 600 })],
    ...fails("ASSERTION_FAILED", "Ready Error"),
  },
  {
    name: "a denial sees into a closed root in a frame",
    html: `<p>Home</p><iframe src="%CROSS%/inner"></iframe>`,
    pages: { "/inner": { html: `<div id="host"></div>`, script: () => shadow($("host"), "closed", "Error 7") } },
    steps: [step("assert", "textContains:Home"), step("assert", "notTextMatches:Error \\d", { timeoutMs: 1000 })],
    ...fails("ASSERTION_FAILED", "Error 7"),
  },
  {
    name: "a denial does not pass on a blank tab",
    html: "<p>Home</p>",
    steps: [step("navigate", "about:blank"), on("assert", text("Error"), "notExists", briefly)],
    ...fails("TIMEOUT", "the tab is blank"),
  },
  {
    name: "a denial does not pass on a server's error page",
    html: "<p>Home</p>",
    steps: [step("navigate", "%ORIGIN%/answer?status=502&body=Down"), step("assert", "notTextContains:Ada", briefly)],
    ...fails("TIMEOUT", "status 502"),
  },
  {
    name: "a denial passes on an error page that an assertion has shown to be meant",
    html: "<p>Home</p>",
    steps: [
      step("navigate", "%ORIGIN%/answer?status=502&body=Down"),
      step("assert", "textContains:Down"),
      step("assert", "notTextContains:Traceback"),
    ],
  },
  {
    name: "a password's value is not read as an attribute",
    html: `<input type="password" value="hunter2-hunter2">`,
    steps: [on("assert", css("input"), "attrMatches:^h", { attr: "VALUE" })],
    ...fails("INVALID_ARGUMENT", "never read"),
  },
  {
    name: "a soft assertion lets the row go on, and fails it at the end",
    html: `<h1>Draft</h1><button id="go">Go</button>`,
    script: () => listen("go", "click", () => report("went on")),
    steps: [on("assert", css("h1"), "textEquals:Sent", { soft: true, ...briefly }), click(text("Go"))],
    received: ["went on"],
    ...fails("ASSERTION_FAILED", `its text was "Draft"`),
  },
];
