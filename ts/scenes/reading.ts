import { $, add, listen, shadow } from "./dom";
import { briefly, css, on, refused, role, type Scene, step, text } from "./scene";

const page = `<title>Orders – Shop</title><h1> Order&nbsp;<b>7</b> </h1><input id="f" value="tea" disabled><input id="c" type="checkbox" checked>
  <ul><li>a<li>b<li hidden>c</ul><p hidden>Saved</p><input id="p" type="password" value="hunter2">`;

const untrue = (name: string, assertion: ReturnType<typeof on>, says: string): Scene => ({
  name: `a false assertion: ${name}`,
  html: page,
  steps: [{ ...assertion, options: { timeoutMs: 50 } }],
  status: "failed",
  error: { code: "ASSERTION_FAILED", says },
});

export const reading: Scene[] = [
  {
    name: "text, values and attributes",
    html: `<h1> Order&nbsp;<b>7</b><i hidden>x</i></h1><a href="/a?b" data-id="9"><span>Link</span></a><select><option value="de">Germany</select>
      <input type="hidden" value="token"><ul><li>a<li title="t">b<li hidden>c</ul>`,
    steps: [
      on("extract", css("h1"), "text"),
      on("extract", text("Link"), "href", { attr: "href" }),
      on("extract", css("a"), "id", { attr: "data-id" }),
      on("extract", css("a"), "html", { attr: "html" }),
      on("extract", css("select"), "value", { attr: "value" }),
      on("extract", css("input"), "hidden", { attr: "value", timeoutMs: 50 }),
      on("extractList", css("li"), "items"),
      on("extractList", css("li"), "titles", { attr: "title" }),
      on("extractList", css("dd"), "none", { optional: true, timeoutMs: 50 }),
    ],
    stored: {
      text: "Order 7",
      href: "%ORIGIN%/a?b",
      id: "9",
      html: "<span>Link</span>",
      value: "de",
      hidden: "token",
      items: ["a", "b"],
      titles: ["", "t"],
      none: [],
    },
  },
  {
    name: "a password is never read",
    html: page,
    steps: [on("extract", css("#p"), "p", { attr: "value" })],
    status: "failed",
    error: { code: "INVALID_ARGUMENT", says: "never read" },
  },
  {
    name: "nor is it passed on when the page repeats it",
    html: `<input id="p" type="password"><p id="said"></p>`,
    script: () =>
      listen("p", "input", () =>
        $("said").replaceChildren(`Wrong: ${$("p").value}, Basic ${btoa(`ana:${encodeURIComponent($("p").value)}`)}`),
      ),
    vars: { password: `Gehéim"7<` },
    steps: [
      on("type", css("#p"), "{{password}}"),
      on("extract", css("#said"), "said"),
      step("runJs", "return vars.password"),
    ],
    stored: { said: "Wrong: ***, Basic ***", result: "***" },
  },
  {
    name: "an empty list is not taken for granted",
    html: "<ul></ul>",
    steps: [on("extractList", css("li"), "items", briefly)],
    ...refused("ELEMENT_NOT_FOUND"),
  },
  {
    name: "a list that a request is still filling",
    html: `<ul id="list"><li>a</ul>`,
    script: () => fetch("/answer?delay=200").then(() => add("<li>b", $("list"))),
    steps: [on("extractList", css("li"), "items")],
    stored: { items: ["a", "b"] },
  },
  {
    name: "a table with two rows of headers and spanning cells, and a grid",
    html: `<table><thead><tr><th rowspan="2">Name<th colspan="2">Score<tr><th>Home<th>Away</thead>
      <tr><td rowspan="2">Ana<td colspan="2">0<tr><td>1<td><table><tr><td>2</table></table>
      <div role="grid"><div role="row"><b role="columnheader">A</b><b role="columnheader">A</b></div><div role="row"><i role="gridcell">1</i><i role="gridcell">2</i></div></div>`,
    steps: [on("extractTable", css("body > table"), "table"), on("extractTable", role("grid"), "grid")],
    stored: {
      table: [
        { Name: "Ana", "Score Home": "0", "Score Away": "0" },
        { Name: "Ana", "Score Home": "1", "Score Away": "2" },
      ],
      grid: [{ A: "1", "A 2": "2" }],
    },
  },
  {
    name: "true assertions",
    html: `${page}<div id="host"></div>`,
    script: () => setTimeout(() => shadow($("host"), "closed", "Late news"), 100),
    steps: [
      on("assert", css("h1")),
      on("assert", css("p"), "notExists"),
      on("assert", css("h1"), "textEquals:Order 7"),
      on("assert", css("h1"), "textContains:der"),
      step("assert", "textContains:Late news"),
      on("assert", css("#f"), "valueEquals:tea"),
      step("assert", "urlContains:%ORIGIN%"),
      step("assert", "titleContains:Shop"),
      on("assert", css("li"), "count:2"),
      on("assert", css("#c"), "checked"),
      on("assert", css("#c"), "enabled"),
      on("assert", css("#f"), "disabled"),
    ],
  },
  untrue("exists", on("assert", css("p")), "only hidden elements"),
  untrue("notExists", on("assert", css("li"), "notExists"), "2 matched"),
  untrue("textEquals", on("assert", css("h1"), "textEquals:Order"), `its text was "Order 7"`),
  untrue("hidden text", step("assert", "textContains:Saved"), `the page said "Order 7`),
  untrue("valueEquals", on("assert", css("#f"), "valueEquals:Tea"), `its value was "tea"`),
  untrue("urlContains", step("assert", "urlContains:/done"), "the URL was %ORIGIN%/"),
  untrue("titleContains", step("assert", "titleContains:Done"), `the title was "Orders – Shop"`),
  untrue("count", on("assert", css("li"), "count:3"), "2 matched"),
  untrue("unchecked", on("assert", css("#c"), "unchecked"), "was not"),
  untrue("enabled", on("assert", css("#f"), "enabled"), "was not"),
  {
    name: "an empty cell does not make an assertion true",
    html: page,
    rows: [{ name: "", other: "x" }],
    steps: [step("assert", "textContains:{{name}}")],
    status: "failed",
    error: { code: "INVALID_ARGUMENT", says: "empty text" },
  },
  {
    name: "waiting for one thing to go and another to come",
    html: `<p id="spinner">…</p>`,
    script: () => setTimeout(() => Object.assign($("spinner"), { outerHTML: "<h1>a</h1>" }), 150),
    steps: [
      on("waitFor", css("#spinner"), "hidden"),
      on("waitFor", css("h1")),
      on("waitFor", css("h1"), "hidden", briefly),
    ],
    ...refused("TIMEOUT", "step 3"),
  },
  {
    name: "scrolling loads more",
    html: `<div style="height:3000px"></div><p id="end">End</p>`,
    script: () => new IntersectionObserver(([entry]) => entry?.isIntersecting && add("<li>more")).observe($("end")),
    steps: [
      step("scroll", "bottom"),
      on("assert", css("li"), "count:1"),
      step("scroll", "-2000"),
      on("scroll", css("#end")),
      on("assert", css("li"), "count:2"),
    ],
  },
  {
    name: "a script under a strict policy, which stays in force",
    html: "<h1>a</h1>",
    headers: { "Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'" },
    script: () => Object.assign(window, { app: { total: 7 } }),
    vars: { n: 2, tricky: `"); throw 1; //` },
    steps: [
      step("runJs", "await 0; return { total: app.total * vars.n, tricky: vars.tricky } // the end"),
      step("runJs", "try { document.body.innerHTML = '' } catch { return 'enforced' }", { name: "policy" }),
    ],
    stored: { result: { total: 14, tricky: `"); throw 1; //` }, policy: "enforced" },
  },
  {
    name: "a script that throws",
    html: "",
    steps: [step("runJs", "return missing.value")],
    status: "failed",
    error: { code: "SCRIPT_ERROR", says: "missing is not defined" },
  },
  {
    name: "a script that never ends is stopped",
    html: "",
    rows: [{ spin: "yes" }, { spin: "" }],
    steps: [step("runJs", "while (vars.spin); return 1", briefly)],
    stored: { result: 1 },
  },
];
