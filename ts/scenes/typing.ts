import { $, add, listen, report } from "./dom";
import { briefly, click, css, label, on, refused, type Scene, step, text, type } from "./scene";

const form = (fields: string): string => `<form action="/submit" method="post">${fields}<button>Save</button></form>`;
const save = click(text("Save"));
const hearKeys = (): void => addEventListener("keydown", () => {});
const awkward = "Zoë 東京𠮷 👩🏽‍🚀 שלום e\u0301 <b>&amp;\"'\\ {x}";

/** A page that listens to no key is typed into by other means, and must end up the same. */
const bothWays = (scene: Scene): Scene[] => [
  scene,
  {
    ...scene,
    name: `${scene.name}, with a key listener`,
    script() {
      hearKeys();
      scene.script?.();
    },
  },
];

export const typing: Scene[] = [
  ...bothWays({
    name: "any character",
    html: form(`<label>Note <input name="note" value="old"></label>`),
    vars: { note: awkward },
    steps: [type(label("Note"), "{{note}}"), save],
    received: [`note=${awkward}`],
  }),
  ...bothWays({
    name: "tabs and line breaks are text",
    html: form(`<label>Short <input name="short"></label><label>Long <textarea name="long"></textarea></label>`),
    steps: [type(label("Short"), "a\tb\nc"), type(label("Long"), "a\tb\r\n\nc"), save],
    received: ["long=a\tb\r\n\r\nc&short=a\tb c"],
  }),
  ...bothWays({
    name: "replace, append and clear",
    html: form(
      `<input name="a" value="old"><input name="b" type="email" value="ana"><input name="c" value="old"><input name="d" type="number" step="any" value="1">`,
    ),
    steps: [
      type(css("[name=a]"), "new"),
      type(css("[name=b]"), "@example.test", { clear: false }),
      type(css("[name=c]"), ""),
      type(css("[name=d]"), "2.50", { clear: false }),
      save,
    ],
    received: ["a=new&b=ana@example.test&c=&d=12.50"],
  }),
  ...bothWays({
    name: "maxlength gives a warning",
    html: form(`<label>Code <input name="code" maxlength="3"></label>`),
    steps: [type(label("Code"), "12345"), save],
    received: ["code=123"],
    warnings: [`holds "123", not "12345"`],
  }),
  ...bothWays({
    name: "a password is never quoted",
    html: form(`<label>Password <input name="p" type="password" maxlength="3"></label>`),
    steps: [type(label("Password"), "hunter2"), save],
    received: ["p=hun"],
    warnings: ["holds other text than was typed"],
  }),
  ...bothWays({
    name: "change comes when the field is left",
    html: `<input id="a"><input id="b">`,
    script() {
      listen("a", "input", (event) => event.isTrusted || report("untrusted input"));
      listen("a", "change", () => report(`changed to ${$("a").value}`));
    },
    steps: [type(css("#a"), "one"), type(css("#b"), "two")],
    received: ["changed to one"],
  }),
  ...bothWays({
    name: "a formatter that rewrites the value on each input",
    html: form(`<label>Card <input id="card" name="card"></label>`),
    script: () =>
      listen("card", "input", () => {
        $("card").value = $("card")
          .value.replace(/\D/g, "")
          .replace(/(.{4})(?=.)/g, "$1 ");
      }),
    steps: [type(label("Card"), "424242424242"), save],
    received: ["card=4242 4242 4242"],
    warnings: ["4242 4242 4242"],
  }),
  ...bothWays({
    name: "a code spread over boxes",
    html: form([0, 1, 2, 3].map((n) => `<input id="d${n}" name="d" maxlength="1">`).join("")),
    script() {
      for (const n of [0, 1, 2]) listen(`d${n}`, "input", () => $(`d${n + 1}`).focus());
    },
    steps: [type(css("#d0"), "4071"), save],
    received: ["d=4,0,7,1"],
  }),
  ...bothWays({
    name: "Enter sends the form once",
    html: form(`<label>Query <input name="q"></label>`),
    steps: [type(label("Query"), "tea", { pressEnter: true }), step("assert", "textContains:Saved")],
    received: ["q=tea"],
  }),
  ...bothWays({
    name: "a field that is drawn anew at each input",
    html: form(`<span id="box"><input id="f" name="f"></span>`),
    script: () =>
      listen("box", "input", () => {
        const { value } = $("f");
        $("box").innerHTML = `<input id="f" name="f">`;
        $("f").value = value;
        $("f").focus();
      }),
    steps: [type(css("#f"), "abc"), save],
    received: ["f=abc"],
  }),
  {
    name: "a long text",
    html: form(`<textarea name="long"></textarea>`),
    vars: { long: "lorem ipsum ".repeat(5000) },
    steps: [type(css("textarea"), "{{long}}"), save],
    received: [`long=${"lorem ipsum ".repeat(5000)}`],
  },
  {
    name: "keys carry their codes",
    html: `<input id="f">`,
    script: () => listen("f", "keydown", (e) => report(`${e.key} ${e.code} ${e.keyCode} ${e.shiftKey}`)),
    steps: [type(css("#f"), "a?"), step("keypress", "Escape")],
    received: ["a KeyA 65 false", "? Slash 191 true", "Escape Escape 27 false"],
  },
  {
    name: "shortcuts edit, and Tab moves on",
    html: form(`<input name="a" value="old"><input name="b">`),
    steps: [
      on("keypress", css("[name=a]"), "Ctrl+A"),
      step("keypress", "Backspace"),
      step("keypress", "Shift+x"),
      step("keypress", "Tab"),
      step("clipboard", "pasted"),
      step("keypress", "Ctrl+V"),
      step("keypress", "Enter"),
    ],
    received: ["a=X&b=pasted"],
  },
  {
    name: "the focus is stolen in the middle of a password",
    html: form(`<input id="p" name="p" type="password"><input id="chat" name="chat">`),
    script: () => listen("p", "keyup", () => setTimeout(() => $("chat").focus()), { once: true }),
    steps: [type(css("#p"), "correct horse battery staple"), save],
    received: ["chat=&p=correct horse battery staple"],
  },
  {
    name: "a field that is swapped for another as it takes the focus",
    html: form(`<label>Search <input id="fake"></label>`),
    script: () =>
      listen("fake", "focus", () => {
        const holder = $("fake").parentElement as Element;
        $("fake").replaceWith();
        add(`<input id="real" name="real">`, holder);
      }),
    steps: [type(label("Search"), "tea"), save],
    received: ["real=tea"],
  },
  {
    name: "read-only until it has the focus",
    html: form(`<input id="f" name="f" readonly>`),
    script: () => listen("f", "focus", () => $("f").removeAttribute("readonly")),
    steps: [type(css("#f"), "tea"), save],
    received: ["f=tea"],
  },
  {
    name: "read-only for good",
    html: `<input id="f" readonly>`,
    steps: [type(css("#f"), "tea", briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "read-only"),
  },
  {
    name: "a covered field",
    html: `<div><p><input id="f"></p></div><div style="position:fixed;inset:0"></div>`,
    script: () => listen("f", "input", () => report("typed")),
    steps: [type(css("#f"), "tea", briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "covered"),
  },
  {
    name: "rich text",
    html: `<div id="editor" contenteditable><p>Old <b>text</b></p><p>More</p></div><button id="go">Go</button>`,
    script: () =>
      listen("go", "click", () => report([...$("editor").childNodes].map((line) => line.textContent).join("|"))),
    steps: [type(css("#editor"), "One\nTwo"), type(css("#editor"), "!", { clear: false }), click(text("Go"))],
    received: ["One|Two!"],
  },
  {
    name: "dates, times and ranges",
    html: form(
      `<input name="d" type="date"><input name="t" type="time"><input name="m" type="datetime-local"><input name="r" type="range" step="10">`,
    ),
    steps: [
      type(css("[name=d]"), "2030-01-31"),
      type(css("[name=t]"), "23:05"),
      type(css("[name=m]"), "2030-01-31T08:00"),
      type(css("[name=r]"), "72"),
      save,
    ],
    received: ["d=2030-01-31&m=2030-01-31T08:00&r=70&t=23:05"],
    warnings: ["holds 70, not 72"],
  },
  {
    name: "a date in another form is not guessed at",
    html: form(`<input name="d" type="date">`),
    steps: [type(css("[name=d]"), "01/02/2030"), save],
    status: "failed",
    error: { code: "INVALID_ARGUMENT", says: "such as 2031-03-09" },
  },
  {
    name: "a value is filled in once",
    html: form(`<input name="a"><input name="b">`),
    rows: [{ cell: "{{secret}}", secret: "no" }],
    steps: [type(css("[name=a]"), "{{cell}}"), type(css("[name=b]"), "\\{{cell}}"), save],
    received: ["a={{secret}}&b={{cell}}"],
  },
];
