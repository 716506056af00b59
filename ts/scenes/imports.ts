// The steps that imports need, where the kind of browser or a lone option matters. internal/convert plays whole files.

import { add, listen } from "./dom";
import { briefly, click, css, on, refused, type Scene, step } from "./scene";

const withFallback = (value: string, fallback: string) => ({
  locators: [
    { kind: "css", value },
    { kind: "css", value: fallback, fallback: true },
  ],
  first: true,
});

export const imports: Scene[] = [
  {
    name: "a fallback waits for the element that is meant",
    html: `<button id="load">Load</button><button id="other">Other</button>`,
    clicks: true,
    script: () => listen("load", "click", () => setTimeout(() => add(`<button id="meant">Meant</button>`), 150)),
    steps: [click(css("#load")), click(withFallback("#meant", "#other"), { timeoutMs: 60_000 })],
    received: ["load", "meant"],
  },
  {
    name: "a fallback does not stand in for a hidden element",
    html: `<button id="meant" hidden>Meant</button><button id="other">Other</button>`,
    clicks: true,
    steps: [click(withFallback("#meant", "#other"), briefly)],
    received: [],
    ...refused("ELEMENT_NOT_INTERACTABLE"),
  },
  {
    name: "an offset under a cover is not clicked",
    html: `<div id="map" style="height:99px"></div><div id="veil" style="position:fixed;inset:0;bottom:auto;height:50px"></div>`,
    clicks: true,
    steps: [click(css("#map"), { offset: "5,80" }), click(css("#map"), { offset: "5,5", ...briefly })],
    received: ["map"],
    ...refused("ELEMENT_NOT_INTERACTABLE", "covered"),
  },
  {
    name: "tabs by handle, address and number",
    html: `<a id="home" href="/second" target="_blank">Open</a><button id="back">Back</button>`,
    clicks: true,
    pages: { "/second": { html: `<button id="second">Go</button>`, clicks: true } },
    steps: [
      step("tab", "current", { name: "first" }),
      click(css("#home")),
      step("tab", "switch", { which: "urlContains:/second" }),
      step("assert", "urlEquals:%ORIGIN%/second"),
      step("tab", "switch", { which: "{{first}}" }),
      click(css("#back")),
      step("tab", "switch", { which: "index:1" }),
      step("tab", "closeOthers"),
      step("tab", "switch", { which: "index:0" }),
      click(css("button")),
    ],
    received: ["home", "back", "second"],
  },
  {
    name: "a script's assertion waits, and says what was false",
    html: `<button id="go">Go</button>`,
    script: () => listen("go", "click", () => setTimeout(() => add("<p>Hi</p>"), 100)),
    vars: { word: "Hi" },
    steps: [
      click(css("#go")),
      step("assert", `js:document.querySelector("p").textContent === vars.word`),
      on("extractInfo", css("p"), "count", { what: "count" }),
      step("assert", "js:vars.count > 1", briefly),
    ],
    status: "failed",
    error: { code: "ASSERTION_FAILED", says: "step 4 (Assert): expected that vars.count > 1" },
  },
];
