import { $, add, listen, report } from "./dom";
import { briefly, click, css, label, on, type Page, refused, type Scene, step, text, type } from "./scene";

const button = (id: string): Page => ({ html: `<button id="${id}">Go</button>`, clicks: true });
const form: Page = {
  html: `<form action="/submit" method="post"><label>Name <input name="name"></label><button>Save</button></form>`,
};

export const frames: Scene[] = [
  {
    name: "the current frame comes first",
    html: `<button id="top">Go</button><iframe src="%CROSS%/inner"></iframe>`,
    clicks: true,
    pages: { "/inner": button("inner") },
    steps: [click(text("Go")), on("frame", css("iframe")), click(text("Go")), step("frame"), click(text("Go"))],
    received: ["top", "inner", "top"],
  },
  {
    name: "matches in two frames are ambiguous",
    html: `<iframe src="/a"></iframe><iframe src="%CROSS%/b"></iframe>`,
    pages: { "/a": button("a"), "/b": button("b") },
    steps: [click(text("Go"), briefly)],
    ...refused("AMBIGUOUS_ELEMENT", "2 frames"),
  },
  {
    name: "a hidden frame does not count",
    html: `<iframe hidden src="/a"></iframe><iframe src="%CROSS%/b"></iframe>`,
    pages: { "/a": button("a"), "/b": button("b") },
    steps: [click(text("Go"))],
    received: ["b"],
  },
  {
    name: "a locator names its frames",
    html: `<iframe src="/a"></iframe><iframe id="two" src="%CROSS%/middle"></iframe>`,
    pages: { "/a": button("a"), "/middle": { html: `<iframe src="%ORIGIN%/b"></iframe>` }, "/b": button("b") },
    steps: [click({ locators: [{ kind: "text", value: "Go", frame: ["#two", "iframe"] }] })],
    received: ["b"],
  },
  {
    name: "a form in a cross-site frame in a shadow root",
    html: `<input autofocus><div id="host"></div><template id="t"><iframe src="%CROSS%/form"></iframe></template>`,
    script: () => $("host").attachShadow({ mode: "closed" }).append($<HTMLTemplateElement>("t").content),
    pages: { "/form": { ...form, script: () => addEventListener("keydown", () => {}) } },
    steps: [type(label("Name"), "Ana", { pressEnter: true }), step("assert", "textContains:Saved")],
    received: ["name=Ana"],
  },
  {
    name: "a key goes to the frame that has the focus, and is waited for there",
    html: `<iframe src="%CROSS%/form"></iframe>`,
    pages: { "/form": { html: `<form action="/submit?delay=200" method="post"><input name="name"></form>` } },
    steps: [type(css("input"), "Ana"), step("keypress", "Enter")],
    received: ["name=Ana"],
  },
  {
    name: "a covered frame",
    html: `<iframe src="%CROSS%/inner"></iframe><div id="veil" style="position:fixed;inset:0"></div>`,
    clicks: true,
    pages: { "/inner": button("inner") },
    steps: [click(text("Go"), briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "covered by <div#veil>"),
  },
  {
    name: "a field in a covered frame",
    html: `<iframe src="%CROSS%/form"></iframe><div id="veil" style="position:fixed;inset:0"></div>`,
    pages: { "/form": form },
    steps: [type(label("Name"), "Ana", { pressEnter: true, ...briefly })],
    ...refused("ELEMENT_NOT_INTERACTABLE", "covered by <div#veil>"),
  },
  {
    name: "far down a tall frame, far down the page, under a header",
    html: `<div id="header" style="position:fixed;inset:0 0 45%"></div><div style="height:1500px"></div>
      <iframe src="%CROSS%/inner" style="height:3000px"></iframe><div style="height:1500px"></div>`,
    clicks: true,
    pages: { "/inner": { html: `<button id="inner" style="margin-top:2000px">Go</button>`, clicks: true } },
    steps: [click(text("Go"))],
    received: ["inner"],
  },
  {
    name: "a rotated frame",
    html: `<iframe src="/pad" style="margin:120px;rotate:90deg;width:300px;height:100px"></iframe>`,
    clicks: true,
    pages: { "/pad": { html: `<button id="a">A</button><button id="b" style="float:right">B</button>`, clicks: true } },
    steps: [click(text("A")), click(text("B"))],
    received: ["a", "b"],
  },
  {
    name: "sandboxed frames whose content is in the markup",
    html: ["a", "b", "c", "d"]
      .map(
        (name) =>
          `<iframe sandbox="allow-forms" srcdoc="<form action=/report method=post><button name=${name}>Go ${name}</button></form>"></iframe>`,
      )
      .join(""),
    steps: ["a", "b", "c", "d"].map((name) => click(text(`Go ${name}`))),
    received: ["a=", "b=", "c=", "d="],
  },
  {
    name: "frames with no address",
    html: `<iframe srcdoc="<button id=a>A</button>" id="one"></iframe><iframe id="two"></iframe>`,
    script: () =>
      addEventListener("load", () => {
        add("<button id=b>B</button>", $<HTMLIFrameElement>("two").contentDocument?.body);
        for (const id of ["one", "two"]) {
          $<HTMLIFrameElement>(id).contentWindow?.addEventListener("click", (event) =>
            report((event.target as Element).id),
          );
        }
      }),
    steps: [click(text("A")), click(text("B"))],
    received: ["a", "b"],
  },
  {
    name: "an editor whose whole frame is editable",
    html: `<iframe id="editor"></iframe><button id="go">Go</button>`,
    script() {
      const inner = $<HTMLIFrameElement>("editor").contentDocument as Document;
      inner.designMode = "on";
      listen("go", "click", () => report(inner.body.textContent));
    },
    steps: [on("frame", css("#editor")), type(css("body"), "Hello"), step("frame"), click(text("Go"))],
    received: ["Hello"],
  },
  {
    name: "a sandboxed frame that may run no script",
    html: `<iframe sandbox="allow-forms" src="/form"></iframe>`,
    pages: { "/form": form },
    steps: [type(label("Name"), "Ana"), click(text("Save")), step("assert", "textContains:Saved")],
    received: ["name=Ana"],
  },
  {
    name: "an entered frame moves to another site and back",
    html: `<button id="top">Go</button><iframe src="/one"></iframe>`,
    clicks: true,
    pages: {
      "/one": { html: `<a href="%CROSS%/two">Next</a>` },
      "/two": { html: `<a href="%ORIGIN%/three">Next</a>` },
      "/three": button("three"),
    },
    steps: [on("frame", css("iframe")), click(text("Next")), click(text("Next")), click(text("Go"))],
    received: ["three"],
  },
  {
    name: "an entered frame is drawn anew",
    html: `<button id="top">Go</button><div id="box"><iframe src="/one"></iframe></div>`,
    clicks: true,
    script: () =>
      addEventListener("message", () => Object.assign($("box"), { innerHTML: `<iframe src="/two"></iframe>` })),
    pages: {
      "/one": {
        html: `<button id="next">Next</button>`,
        script: () => listen("next", "click", () => parent.postMessage("")),
      },
      "/two": button("two"),
    },
    steps: [on("frame", css("iframe")), click(text("Next")), click(text("Go"))],
    received: ["two"],
  },
  {
    name: "an entered frame that has gone does not give way to the top page",
    html: `<button id="top">Go</button><iframe id="frame" src="/one"></iframe>`,
    clicks: true,
    script: () => addEventListener("message", () => $("frame").remove()),
    pages: {
      "/one": {
        html: `<button id="close">Close</button>`,
        script: () => listen("close", "click", () => parent.postMessage("")),
      },
    },
    steps: [on("frame", css("iframe")), click(text("Close")), click(text("Go"), briefly)],
    ...refused("ELEMENT_NOT_FOUND", "the entered frame has gone"),
  },
  {
    name: "a frame that never loads holds nothing up",
    html: `<iframe src="%CROSS%/never"></iframe><iframe src="/inner"></iframe>`,
    pages: { "/inner": button("inner") },
    steps: [click(text("Go"))],
    received: ["inner"],
  },
  {
    name: "a frameset",
    html: "",
    script: () => location.replace("/set"),
    pages: {
      "/set": { html: `<frameset cols="30%,70%"><frame src="/menu"><frame name="main" src="about:blank"></frameset>` },
      "/menu": { html: `<a href="/inner?delay=100" target="main">Open</a>` },
      "/inner": button("inner"),
    },
    steps: [click(text("Open")), click(text("Go"))],
    received: ["inner"],
  },
];
