import { $, add, listen, report } from "./dom";
import { briefly, click, css, on, type Scene, step, text } from "./scene";

const json = (body: unknown): string =>
  `/answer?type=application/json&body=${encodeURIComponent(JSON.stringify(body))}`;
const awkward = `a "b" \\ & c=d\n}`;

/** Shows how a request of the page was answered. */
function show(path: string, init?: RequestInit): void {
  fetch(path, init).then(
    async (answer) => add(`<p>got ${answer.status} ${await answer.text()}</p>`),
    () => add("<p>got nothing</p>"),
  );
}
const said = (words: string) => step("assert", `textContains:got ${words}`);
const real = "/answer?body=real&record=real";

export const calls: Scene[] = [
  {
    name: "a request stores the parsed answer",
    html: "<p>Home</p>",
    steps: [
      step("request", json({ leads: [{ id: 7 }] }), { name: "list" }),
      step("assert", "that:{{list.status}} == 200"),
      step("request", "/answer?record=lead-{{list.body.leads[0].id}}&status=404", { status: "200, 4xx" }),
    ],
    received: ["lead-7"],
  },
  {
    name: "a variable stays data in a request's body",
    html: "<p>Home</p>",
    vars: { note: awkward },
    steps: [
      step("request", "/report", { body: { note: "{{note}}" } }),
      step("request", "/submit", {
        body: { note: "{{note}}" },
        headers: { "content-type": "application/x-www-form-urlencoded" },
      }),
    ],
    received: [JSON.stringify({ note: awkward }), `note=${awkward}`],
  },
  {
    name: "a request that is refused fails the row",
    html: "<p>Home</p>",
    steps: [step("request", "/answer?status=422&body=no+name&record=tried", { method: "post" })],
    received: ["tried"],
    status: "failed",
    error: { code: "NAVIGATION_FAILED", says: "answered with 422 and no name" },
  },
  {
    name: "a request whose answer is lost leaves the row unknown, and is not repeated",
    html: "<p>Home</p>",
    steps: [step("request", "/broken", { body: "once" })],
    received: ["once"],
    status: "unknown",
  },
  {
    name: "a request that only reads and gets no answer fails the row",
    html: "<p>Home</p>",
    steps: [step("request", "/never", briefly)],
    status: "failed",
    error: { code: "TIMEOUT", says: "no whole answer" },
  },
  {
    name: "a mock answers its method, and the latest wins",
    html: `<button id="get">Get</button><button id="post">Post</button>`,
    script: () => {
      listen("get", "click", () => show(real));
      listen("post", "click", () => show(real, { method: "POST" }));
    },
    vars: { who: 'A "B"' },
    steps: [
      step("mock", "/answer", { method: "POST", status: 201, body: { by: "{{who}}" } }),
      click(text("Post")),
      said(`201 {"by":"A \\"B\\""}`),
      click(text("Get")),
      said("200 real"),
      step("mock", "*/ans*", { status: "fail" }),
      click(text("Get")),
      said("nothing"),
    ],
    received: ["real"],
  },
  {
    name: "a mock ends with its row",
    html: `<button id="get">Get</button>`,
    script: () => listen("get", "click", () => show(real)),
    rows: [{ from: "mock" }, { from: "real" }],
    steps: [
      step("if", "{{from}} == mock"),
      step("mock", "/answer", { body: "mock" }),
      step("endIf"),
      click(text("Get")),
      said("200 {{from}}"),
      step("request", "/report", { body: "saw {{from}}" }),
    ],
    received: ["saw mock", "real", "saw real"],
  },
  {
    name: "a mock answers another origin and its preflight, in a frame that was there before",
    html: `<iframe src="%CROSS%/inner"></iframe>`,
    pages: {
      "/inner": {
        html: `<button id="put" value="%ORIGIN%${real}">Put</button>`,
        script: () => listen("put", "click", () => show($("put").value, { method: "PUT", headers: { "X-Key": "1" } })),
      },
    },
    steps: [
      on("waitFor", text("Put")),
      step("mock", "%ORIGIN%/answer", { method: "PUT", body: "mock" }),
      click(text("Put")),
      said("200 mock"),
    ],
  },
  {
    name: "a mock and a viewport reach a popup and a new tab",
    html: `<a href="%CROSS%/next" target="_blank">Open</a>`,
    pages: {
      "/next": {
        html: `<button id="get">Get</button>`,
        script: () =>
          listen("get", "click", () => {
            report(innerWidth);
            show(real);
          }),
      },
    },
    steps: [
      step("mock", "/answer", { body: "mock" }),
      step("viewport", "420x600"),
      click(text("Open")),
      step("tab"),
      click(text("Get")),
      said("200 mock"),
      step("tab", "new"),
      step("navigate", "%ORIGIN%/next"),
      click(text("Get")),
      said("200 mock"),
    ],
    received: ["420", "420"],
  },
  {
    name: "a mock answers a worker",
    html: `<button id="get">Get</button>`,
    script: () => {
      const source = `onmessage = async ({ data }) => postMessage(await (await fetch(data)).text())`;
      const worker = new Worker(`/answer?type=text/javascript&body=${encodeURIComponent(source)}`);
      worker.onmessage = ({ data }) => add(`<p>got ${data}</p>`);
      worker.postMessage("/answer?body=ready");
      listen("get", "click", () => worker.postMessage(real));
    },
    steps: [said("ready"), step("mock", "/answer", { body: "mock" }), click(text("Get")), said("mock")],
  },
  {
    name: "a mock that nothing asked for is told of",
    html: "<p>Home</p>",
    steps: [step("mock", "/api/laeds"), step("reload")],
    warnings: ["the mock for /api/laeds has answered no request"],
  },
  {
    name: "a viewport ends with its row",
    html: `<style>#menu{display:none} @media (max-width:400px){#menu{display:block}}</style><p id="menu">Menu</p><p>Home</p>`,
    rows: [{ size: "390x700" }, { size: "380x700" }],
    steps: [
      on("assert", css("#menu"), "notExists"),
      step("viewport", "{{size}}"),
      on("assert", css("#menu")),
      step("request", "/report", { body: "{{size}}" }),
    ],
    received: ["390x700", "380x700"],
  },
];
