import { $, add, listen } from "./dom";
import { briefly, click, css, on, type Scene, step, text } from "./scene";

const post = (path: string): Promise<Response> => fetch(path, { method: "POST" });
const save = `<button id="save">Save</button>`;
const twoRows = [{ n: "1" }, { n: "2" }];

export const requests: Scene[] = [
  {
    name: "a row is not left before its slow request is answered",
    html: save,
    script: () => listen("save", "click", () => post("/answer?delay=400&record=saved")),
    rows: twoRows,
    steps: [click(text("Save"))],
    received: ["saved", "saved"],
  },
  {
    name: "nor before the request that follows from the first",
    html: save,
    script: () =>
      listen("save", "click", async () => {
        await (await fetch("/answer?delay=100&body=token")).text();
        await post("/answer?delay=100&record=saved");
      }),
    rows: twoRows,
    steps: [click(text("Save"))],
    received: ["saved", "saved"],
  },
  {
    name: "nor before a request that waits for a timer",
    html: save,
    script: () => listen("save", "click", () => setTimeout(() => post("/answer?delay=50&record=saved"), 200)),
    rows: twoRows,
    steps: [click(text("Save"))],
    received: ["saved", "saved"],
  },
  {
    name: "nor by a navigate step",
    html: save,
    script: () => listen("save", "click", () => post("/answer?delay=300&record=saved")),
    steps: [click(text("Save")), step("navigate", "about:blank")],
    received: ["saved"],
  },
  {
    name: "nor before a form that is sent into a hidden frame",
    html: `<form action="/submit?delay=300" method="post" target="sink"><button name="a" value="1">Save</button></form><iframe name="sink" hidden></iframe>`,
    rows: twoRows,
    steps: [click(text("Save"))],
    received: ["a=1", "a=1"],
  },
  {
    name: "nor before a form that is sent into a new tab",
    html: `<form action="/submit?delay=300" method="post" target="_blank"><button name="a" value="1">Save</button></form>`,
    rows: twoRows,
    steps: [click(text("Save"))],
    received: ["a=1", "a=1"],
  },
  {
    name: "a row whose last request was refused has failed",
    html: save,
    script: () => listen("save", "click", () => post("/answer?status=422&token=hush")),
    steps: [click(text("Save"))],
    status: "failed",
    error: { code: "NAVIGATION_FAILED", says: "POST %ORIGIN%/answer was answered with status 422" },
    warnings: ["status 422"],
  },
  {
    name: "or is unknown, after a server's error",
    html: `<form action="/answer?status=500&body=Sorry" method="post"><button>Save</button></form>`,
    steps: [click(text("Save"))],
    status: "unknown",
    warnings: ["status 500"],
  },
  {
    name: "but not when the macro looks for itself",
    html: save,
    script: () => listen("save", "click", () => post("/answer?status=409").then(() => add("<p>Known already</p>"))),
    steps: [click(text("Save")), step("assert", "textContains:Known already")],
    warnings: ["status 409"],
  },
  {
    name: "nor when another request went through",
    html: save,
    script: () =>
      listen("save", "click", () => Promise.all([post("/answer?record=saved"), post("/answer?status=404")])),
    steps: [click(text("Save"))],
    received: ["saved"],
    warnings: ["status 404"],
  },
  {
    name: "a form that the browser will not send",
    html: `<form action="/submit" method="post"><input aria-label="Email" required><button>Save</button></form>`,
    steps: [click(text("Save"))],
    status: "failed",
    error: { code: "INVALID_ARGUMENT", says: `did not send the form: <input> "Email"` },
    warnings: ["did not send the form"],
  },
  {
    name: "what a timer is about to fetch is not absent",
    html: "",
    script: () => setTimeout(() => fetch("/answer?delay=100").then(() => add("<li>Ana")), 150),
    steps: [on("assert", text("Ana"), "notExists", { timeoutMs: 1500 })],
    status: "failed",
    error: { code: "ASSERTION_FAILED" },
  },
  {
    name: "a message left from before does not pass for success",
    html: `<p id="note">Saved</p>${save}`,
    script: () =>
      listen("save", "click", () => post("/answer?delay=200").then(() => $("note").replaceChildren("Refused"))),
    steps: [click(text("Save")), step("assert", "textContains:Saved", { timeoutMs: 1000 })],
    status: "failed",
    error: { code: "ASSERTION_FAILED", says: "Refused" },
  },
  {
    name: "an error that is on its way is not absent",
    html: save,
    script: () => listen("save", "click", () => post("/answer?delay=200").then(() => add(`<p class="error">No</p>`))),
    steps: [click(text("Save")), on("assert", css(".error"), "notExists", { timeoutMs: 1000 })],
    status: "failed",
    error: { code: "ASSERTION_FAILED", says: "1 matched" },
  },
  {
    name: "a form with no answer leaves its row unknown",
    html: `<form action="/never" method="post"><button>Save</button></form>`,
    steps: [click(text("Save"), briefly)],
    status: "unknown",
    error: { code: "TIMEOUT", says: "may have been sent" },
  },
  {
    name: "a form whose connection breaks is sent once, and its row is unknown",
    html: `<form action="/broken" method="post"><button name="a" value="1">Save</button></form>`,
    steps: [click(text("Save"))],
    received: ["a=1"],
    warnings: ["POST %ORIGIN%/broken failed"],
    status: "unknown",
    error: { code: "NAVIGATION_FAILED" },
  },
  {
    name: "a page that polls without pause",
    html: `<button id="go">Go</button>`,
    clicks: true,
    script: () => setInterval(() => fetch("/answer?delay=60"), 20),
    steps: [click(text("Go")), click(text("Go"))],
    received: ["go", "go"],
  },
  {
    name: "a webhook gets the row and what was stored",
    html: "<h1>42</h1>",
    rows: [{ name: "Ana" }],
    steps: [on("extract", css("h1"), "total"), step("webhook", "%ORIGIN%/report")],
    received: [`{"name":"Ana","total":"42"}`],
  },
  {
    name: "a webhook that refuses fails the row",
    html: "",
    steps: [step("webhook", "%ORIGIN%/answer?status=403")],
    status: "failed",
    error: { code: "NAVIGATION_FAILED", says: "403" },
  },
];
