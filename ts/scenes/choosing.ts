import { $, add, listen, report } from "./dom";
import { briefly, click, css, label, on, refused, role, type Scene, step, text } from "./scene";

const form = (fields: string): string => `<form action="/submit" method="post">${fields}<button>Save</button></form>`;
const save = click(text("Save"));

export const choosing: Scene[] = [
  {
    name: "by text before value, and several at once",
    html: form(`<select name="a"><option value="2">1<option value="1">2</select><select name="b"><option>x<option value="de">Germany</select>
      <select name="c" multiple><option selected>red<option>green<option>blue</select>`),
    vars: { colours: ["green", "blue"] },
    steps: [
      on("select", css("[name=a]"), "2"),
      on("select", css("[name=b]"), "de"),
      on("select", css("[name=c]"), "{{colours}}"),
      save,
    ],
    received: ["a=1&b=de&c=green,blue"],
  },
  {
    name: "an option that is not there",
    html: `<select><option>Guinea-Bissau<option>Ghana</select>`,
    steps: [on("select", css("select"), "Guinea", briefly)],
    ...refused("ELEMENT_NOT_FOUND", `it offers "Guinea-Bissau", "Ghana"`),
  },
  {
    name: "an optional step still asks about a missing option",
    html: `<select><option>Ghana</select>`,
    steps: [on("select", css("select"), "Guinea", { optional: true, ...briefly })],
    ...refused("ELEMENT_NOT_FOUND"),
  },
  {
    name: "a disabled option",
    html: `<select><option>S<optgroup disabled><option>XL</optgroup></select>`,
    steps: [on("select", css("select"), "XL", briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "disabled"),
  },
  {
    name: "a select that sends its form",
    html: form(`<select id="s" name="s"><option>a<option>b</select>`),
    script: () => listen("s", "change", () => $("s").form?.submit()),
    steps: [on("select", css("#s"), "b"), on("extract", css("h1"), "heading")],
    received: ["s=b"],
    stored: { heading: "Saved" },
  },
  {
    name: "a list that a request fills anew",
    html: form(
      `<select id="land"><option>a<option>b</select><select id="town" name="town"><option value="stale">Centre</select>`,
    ),
    script: () =>
      listen("land", "change", async () => {
        await fetch("/answer?delay=200");
        $("town").innerHTML = `<option>none<option value="fresh">Centre`;
      }),
    steps: [on("select", css("#land"), "b"), on("select", css("#town"), "Centre"), save],
    received: ["town=fresh"],
  },
  {
    name: "a combobox that names no popup",
    html: `<ul role="listbox"><li id="stranger" role="option">Oslo</ul><button id="box" role="combobox" aria-label="City">Choose</button>`,
    clicks: true,
    script: () =>
      listen("box", "click", () =>
        add(`<ul role="listbox"><li id="east" role="option">Oslo East<li id="oslo" role="option">Oslo</ul>`),
      ),
    steps: [on("select", role("combobox:City"), "Oslo")],
    received: ["box", "oslo"],
  },
  {
    name: "a combobox that must be typed into",
    html: `<label>City <input id="box" role="combobox" aria-controls="list" aria-expanded="false"></label><ul id="list" role="listbox"></ul>`,
    script() {
      listen("box", "input", () => {
        $("list").innerHTML =
          $("box").value.length < 3 ? "" : `<li role="option">Bergen op Zoom<li role="option">Bergen`;
      });
      listen("list", "click", (event) => report((event.target as Element).textContent));
    },
    steps: [on("select", label("City"), "Bergen")],
    received: ["Bergen"],
  },
  {
    name: "a combobox whose list draws only what is in view, and gives the role to an unseen copy",
    html: `<button id="box" role="combobox" aria-controls="copy" aria-expanded="true">Choose</button><div style="position:absolute">
      <div id="copy" role="listbox" style="width:0;height:0;overflow:hidden"><div role="option">Item 0</div></div>
      <div id="pane" style="height:100px;width:200px;overflow:hidden"><div id="rows" style="height:800px;position:relative"></div></div></div>`,
    script() {
      const draw = (): void => {
        const first = Math.floor($("pane").scrollTop / 20);
        $("rows").innerHTML = [0, 1, 2, 3, 4, 5]
          .map((n) => `<div style="position:absolute;top:${(first + n) * 20}px">Item ${first + n}</div>`)
          .join("");
      };
      draw();
      listen("pane", "scroll", draw);
      listen("rows", "click", (event) => report((event.target as Element).textContent));
    },
    steps: [on("select", css("#box"), "Item 0"), on("select", css("#box"), "Item 31")],
    received: ["Item 0", "Item 31"],
  },
  {
    name: "a combobox that lies under the text of its choice",
    html: `<div id="wrap" style="position:relative;width:200px"><span><input role="combobox" readonly aria-controls="list" style="width:100%"></span>
      <span style="position:absolute;inset:0 -9px">Oslo</span></div><ul id="list" role="listbox" hidden><li role="option">Bergen</ul>`,
    script() {
      listen("wrap", "mousedown", () => $("list").removeAttribute("hidden"));
      listen("list", "click", (event) => report((event.target as Element).textContent));
    },
    steps: [on("select", role("combobox"), "Bergen")],
    received: ["Bergen"],
  },
  {
    name: "a listbox keeps what is chosen already",
    html: `<ul role="listbox" aria-multiselectable="true"><li id="a" role="option" aria-selected="true">A<li id="b" role="option">B</ul>`,
    clicks: true,
    vars: { both: ["A", "B"] },
    steps: [on("select", role("listbox"), "{{both}}")],
    received: ["b"],
  },
  {
    name: "checkboxes and radio buttons, hidden ones too",
    html: form(`<label><input type="checkbox" name="a" checked>A</label><label><input type="checkbox" name="b" checked>B</label>
      <input id="c" type="checkbox" name="c" hidden><label for="c">C, <a href="/never">terms</a></label><p>D<input type="checkbox" name="d" hidden></p>
      <label><input type="radio" name="r" value="1" checked>One</label><label><input type="radio" name="r" value="2">Two</label>`),
    steps: [
      on("check", label("A"), "yes"),
      on("check", label("B"), "FALSE"),
      on("check", css("#c")),
      on("check", css("[name=d]")),
      on("check", label("Two")),
      save,
    ],
    received: ["a=on&c=on&d=on&r=2"],
  },
  {
    name: "a switch that takes its time is clicked once",
    html: `<button id="s" role="switch" aria-checked="false">Alerts</button>`,
    clicks: true,
    script: () => listen("s", "click", () => setTimeout(() => $("s").setAttribute("aria-checked", "true"), 200)),
    steps: [on("check", role("switch:Alerts")), on("check", role("switch:Alerts")), on("assert", css("#s"), "checked")],
    received: ["s"],
  },
  {
    name: "a checkbox that the page keeps unticked",
    html: `<input id="c" type="checkbox">`,
    clicks: true,
    script: () => listen("c", "click", (event) => event.preventDefault()),
    steps: [on("check", css("#c"), "yes", briefly), step("comment")],
    received: ["c"],
    ...refused("ELEMENT_NOT_INTERACTABLE", "has not let it change"),
  },
];
