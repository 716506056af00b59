import { $, reportClicks, shadow } from "./dom";
import { briefly, by, click, css, label, on, refused, role, type Scene, text, type, xpath } from "./scene";

export const locating: Scene[] = [
  {
    name: "each of the ten kinds",
    html: `<input id="a"><p class="x"><input id="b"></p><b><input id="c"></b><i id="d">Some&nbsp; words</i><label>Town <input id="e"></label>
      <input id="f" name="zip"><input id="g" placeholder="Find"><input id="h" aria-label="Close it"><input id="i" data-testid="t"><button id="j">Save: now</button>`,
    clicks: true,
    steps: [
      by("id")("#a"),
      css(".x input"),
      xpath("//b/input"),
      text("Some words"),
      label("Town"),
      by("name")(`[name="zip"]`),
      by("placeholder")("Find"),
      by("aria")(`[aria-label="Close it"]`),
      by("testid")("t"),
      role("button:Save: now"),
    ].map((target) => click(target)),
    received: [..."abcdefghij"],
  },
  {
    name: "the first locator with exactly one match counts",
    html: `<button id="a">Go</button><button id="b" class="main">Go</button>`,
    clicks: true,
    steps: [
      click({
        locators: [...css("#gone").locators, ...text("Go").locators, ...css(".main").locators, ...css("#a").locators],
      }),
    ],
    received: ["b"],
  },
  {
    name: "text is exact",
    html: `<button id="a">Save draft</button><button id="b">save</button>`,
    clicks: true,
    // Optional, or it would be repaired.
    steps: [click(text("Save"), { ...briefly, optional: true })],
  },
  {
    name: "an ambiguous target names its matches",
    html: `<p>Ana <button id="a">Edit</button><p>Ben <button id="b">Edit</button>`,
    clicks: true,
    steps: [click(text("Edit"), briefly)],
    ...refused("AMBIGUOUS_ELEMENT", `2 elements matched: <button#a> "Edit", <button#b> "Edit"`),
  },
  {
    name: "two rows that hold the text are ambiguous",
    html: `<table><tr><td>ann@example.test<td><button id="a">Edit</button><tr><td>joann@example.test<td><button id="b">Edit</button></table>`,
    clicks: true,
    steps: [click(text("Edit", { within: css("tr", { hasText: "ann@example.test" }) }), briefly)],
    ...refused("AMBIGUOUS_ELEMENT"),
  },
  {
    name: "a value never becomes selector syntax",
    html: `<button id="a" title="x">A</button><button id="b" title='x"],[title="x'>it's "B"</button>`,
    clicks: true,
    vars: { title: `x"],[title="x`, words: `it's "B"` },
    steps: [click(css(`[title="{{title}}"]`)), click(xpath(`//button[text()="{{words}}"]`))],
    received: ["b", "b"],
  },
  {
    name: "a selector that Chrome cannot read fails at once",
    html: "<button>Go</button>",
    steps: [click(css("button:contains(Go)"), { timeoutMs: 3_600_000 })],
    status: "failed",
    error: { code: "INVALID_ARGUMENT", says: "is not a CSS selector" },
  },
  {
    name: "closed roots inside closed roots, made late",
    html: `<div id="host"></div>`,
    script: () =>
      setTimeout(() => {
        const outer = shadow($("host"), "closed", "<div></div>");
        const inner = shadow(
          outer.firstChild as Element,
          "closed",
          `<label>Name <input id="name"></label><button id="go">Go</button>`,
        );
        reportClicks(inner);
      }, 150),
    steps: [
      type(label("Name"), "Ana"),
      click(role("button:Go")),
      on("extract", label("Name"), "name", { attr: "value" }),
    ],
    received: ["go"],
    stored: { name: "Ana" },
  },
  {
    name: "a twin in a closed root makes a target ambiguous",
    html: `<button id="a">Go</button><div id="host"></div>`,
    clicks: true,
    script: () => shadow($("host"), "closed", "<button>Go</button>"),
    steps: [click(text("Go"), briefly)],
    ...refused("AMBIGUOUS_ELEMENT"),
  },
  {
    name: "a closed root deep in the page",
    html: `${"<div>".repeat(200)}<div id="host"></div>`,
    script: () => reportClicks(shadow($("host"), "closed", `<button id="go">Go</button>`)),
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "a selector, within and hasText reach through shadow roots",
    html: `<x-card id="a"></x-card><x-card id="b"></x-card>`,
    script() {
      for (const id of ["a", "b"])
        reportClicks(shadow($(id), "open", `<h2>Card ${id}</h2><button id="in ${id}">Go</button>`));
    },
    steps: [click(css("#a button")), click(text("Go", { within: css("x-card", { hasText: "Card b" }) }))],
    received: ["in a", "in b"],
  },
  {
    name: "fields named after properties of the form and the document",
    html: `<form action="/submit" method="post"><input name="children"><input name="id"><input name="parentNode"><input name="matches">
      <input name="getAttribute"><input name="shadowRoot"><button>Save</button></form><img name="body"><img name="querySelectorAll">`,
    steps: [type(css("[name=id]"), "7"), click(role("button:Save"))],
    received: ["children=&getAttribute=&id=7&matches=&parentNode=&shadowRoot="],
  },
  {
    name: "a page that has replaced the built-ins",
    html: `<button id="go">Go</button>`,
    clicks: true,
    script() {
      Object.assign(Element.prototype, { getBoundingClientRect: null, querySelectorAll: null });
      Object.assign(window, { Promise: null, JSON: null, setTimeout: null, rote: null, roteSignal: null });
    },
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "a document that is written anew",
    html: "Loading",
    script: () =>
      addEventListener("load", () =>
        setTimeout(() => {
          document.open();
          document.writeln(`<button id="go">Go</button>`);
          document.close();
          reportClicks();
        }),
      ),
    steps: [click(text("Go"))],
    received: ["go"],
  },
];
