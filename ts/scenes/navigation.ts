import { $, add, listen, report } from "./dom";
import { briefly, click, css, label, on, type Page, type Scene, step, text, type } from "./scene";

const next = (id: string, to: string): Page => ({
  html: `<h1>${id}</h1><a id="${id}" href="${to}">Next</a>`,
  clicks: true,
});
const heading = (name: string) => on("extract", css("h1"), name);

export const navigation: Scene[] = [
  {
    name: "the same button on three slow pages is clicked once on each",
    ...next("one", "/two?delay=200"),
    pages: { "/two": next("two", "%CROSS%/three?delay=200"), "/three": next("three", "#") },
    steps: [click(text("Next")), click(text("Next")), click(text("Next"))],
    received: ["one", "two", "three"],
  },
  {
    name: "a navigation that follows a request",
    html: `<h1>one</h1><button id="go">Go</button>`,
    script: () => listen("go", "click", () => fetch("/answer?delay=200").then(() => location.assign("/two?delay=200"))),
    pages: { "/two": { html: "<h1>two</h1>" } },
    steps: [click(text("Go")), heading("at")],
    stored: { at: "two" },
  },
  {
    name: "back, forward and reload",
    ...next("one", "%CROSS%/two"),
    pages: { "/two": { html: "<h1>two</h1><input>" } },
    steps: [
      click(text("Next")),
      step("back"),
      heading("a"),
      step("forward"),
      heading("b"),
      step("reload"),
      heading("c"),
      step("back"),
      click(text("Next")),
    ],
    received: ["one", "one"],
    stored: { a: "one", b: "two", c: "two" },
  },
  {
    name: "there is no going forward from the latest page",
    html: "",
    steps: [step("forward")],
    status: "failed",
    error: { code: "NAVIGATION_FAILED", says: "no later page" },
  },
  {
    name: "a reload never sends a form again",
    html: `<form action="/submit" method="post"><button name="a" value="1">Save</button></form>`,
    steps: [click(text("Save")), step("reload")],
    received: ["a=1"],
    status: "failed",
    error: { code: "FORBIDDEN", says: "send the form again" },
  },
  {
    name: "links that bring no page",
    html: `<a href="/answer?status=204&record=liked">Like</a> <a href="#end">Down</a> <a id="stay" href="/never">Stay</a> <button id="go">Go</button>`,
    script() {
      listen("stay", "click", (event) => event.preventDefault());
      listen("go", "click", () => report("go"));
    },
    steps: [
      click(text("Like")),
      click(text("Down")),
      click(text("Stay")),
      step("navigate", "%ORIGIN%/answer?status=204"),
      click(text("Go")),
    ],
    received: ["liked", "go"],
  },
  {
    name: "a router that intercepts navigations",
    html: `<a href="/orders">Orders</a>`,
    script() {
      type Navigating = { intercept(options: { handler(): Promise<void> }): void };
      (window as unknown as { navigation: EventTarget }).navigation.addEventListener("navigate", (event) =>
        (event as unknown as Navigating).intercept({
          handler: () => fetch("/answer?delay=100").then(() => add("<h1>orders</h1>")),
        }),
      );
    },
    steps: [click(text("Orders")), step("assert", "urlContains:/orders"), heading("at")],
    stored: { at: "orders" },
  },
  {
    name: "a picture, a font and a stream that never end",
    html: `<style>@font-face { font-family: f; src: url(/never) } p { font-family: f }</style><p>x</p><img src="/endless?type=image/png"><button id="go">Go</button>`,
    clicks: true,
    script: () => new EventSource("/endless?type=text/event-stream"),
    steps: [click(text("Go")), click(text("Go"))],
    received: ["go", "go"],
  },
  {
    name: "a page that loads its code late",
    html: `<form id="form" action="/submit" method="post"><label>Name <input name="name"></label><button>Save</button></form>`,
    script() {
      const script = Object.assign(document.createElement("script"), { src: "/answer?delay=300&type=text/javascript" });
      script.onload = () => $<HTMLFormElement>("form").reset();
      document.head.append(script);
    },
    steps: [type(label("Name"), "Ana"), click(text("Save"))],
    received: ["name=Ana"],
  },
  {
    name: "a page that never comes",
    html: "",
    steps: [step("navigate", "%ORIGIN%/never?token=hush", briefly)],
    status: "failed",
    error: { code: "TIMEOUT", says: "no page has come from %ORIGIN%/never." },
  },
  {
    name: "an error status with a page is a page",
    html: "",
    steps: [step("navigate", "%ORIGIN%/answer?status=404&type=text/html&body=<h1>gone</h1>"), heading("at")],
    stored: { at: "gone" },
  },
  {
    name: "a site that cannot be reached",
    html: "",
    steps: [step("navigate", "%ORIGIN%/answer?status=502")],
    status: "failed",
    error: { code: "NAVIGATION_FAILED", says: "net::ERR_" },
  },
  {
    name: "only http and https",
    html: "",
    vars: { to: " FILE://%FILES%/a.txt" },
    files: { "a.txt": "private" },
    steps: [step("navigate", "{{to}}")],
    status: "failed",
    error: { code: "RESTRICTED_PAGE" },
  },
  {
    name: "a page that is stuck is left for the next row",
    html: `<button id="stall">Stall</button><button id="go">Go</button>`,
    script() {
      listen("go", "click", () => report("go"));
      listen("stall", "click", () => {
        for (;;) performance.now();
      });
    },
    rows: [{ press: "Stall" }, { press: "Go" }],
    steps: [click(text("{{press}}"), briefly)],
    received: ["go"],
  },
  {
    name: "each row begins on a fresh page, also behind a fragment",
    html: `<input id="f"><button id="go">Go</button>`,
    script: () => listen("go", "click", () => report($("f").value)),
    rows: [{ n: "1" }, { n: "2" }],
    steps: [step("navigate", "%ORIGIN%/#/new"), type(css("#f"), "{{n}}", { clear: false }), click(text("Go"))],
    received: ["1", "2"],
  },
  {
    name: "a popup that is blank at first, and closes itself",
    html: `<button id="open">Open</button><h1>opener</h1>`,
    script: () =>
      listen("open", "click", () => {
        const popup = open("");
        setTimeout(() => popup?.location.assign("/popup"), 100);
      }),
    pages: {
      "/popup": {
        html: `<h1>popup</h1><button id="done">Done</button>`,
        script: () => listen("done", "click", () => close()),
      },
    },
    steps: [click(text("Open")), step("tab"), heading("a"), click(text("Done")), heading("b")],
    stored: { a: "popup", b: "opener" },
  },
  {
    name: "the tab of the latest click is the one that is followed",
    html: `<a href="/advert" target="_blank">Offer</a> <button id="open">Open</button>`,
    script: () => listen("open", "click", () => setTimeout(() => open("/wanted?delay=100", "", "noopener"), 200)),
    pages: { "/advert": { html: "<h1>advert</h1>" }, "/wanted": { html: "<h1>wanted</h1>" } },
    steps: [click(text("Offer")), click(text("Open")), step("tab", "waitForNew"), heading("at")],
    stored: { at: "wanted" },
  },
  {
    name: "a tab of an earlier row is not followed",
    html: `<a href="/two" target="_blank">Open</a> <button>Nothing</button>`,
    pages: { "/two": { html: "<h1>two</h1>" } },
    rows: [{ press: "Open" }, { press: "Nothing" }],
    steps: [click(text("{{press}}")), step("if", "{{$row}} == 2"), step("tab", "waitForNew", briefly), step("endIf")],
    status: "unknown",
    error: { code: "TIMEOUT", says: "no new tab opened" },
  },
  {
    name: "a new tab, and back",
    html: "<h1>one</h1>",
    pages: { "/two": { html: "<h1>two</h1>" } },
    steps: [step("tab", "new"), step("navigate", "%ORIGIN%/two"), heading("a"), step("tab", "close"), heading("b")],
    stored: { a: "two", b: "one" },
  },
];
