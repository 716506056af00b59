import { $, add, listen, report } from "./dom";
import { briefly, click, css, on, refused, role, type Scene, text } from "./scene";

const veil = `<div id="veil" style="position:fixed;inset:0"></div>`;

export const pointer: Scene[] = [
  {
    name: "between a fixed header and a fixed footer",
    html: `<div id="top" style="position:fixed;inset:0 0 35% 0;z-index:1"></div><div id="foot" style="position:fixed;inset:85% 0 0;z-index:1"></div>
      <div style="height:3000px"></div><button id="go">Go</button><div style="height:3000px"></div>`,
    clicks: true,
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "only one corner is clear",
    html: `<button id="go" style="position:fixed;left:0;top:0;width:200px;height:100px">Go</button>
      <div id="chat" style="position:fixed;left:20px;top:0;width:400px;height:400px"></div>`,
    clicks: true,
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "a cover that leaves",
    html: `<button id="go">Go</button>${veil}`,
    clicks: true,
    script: () => setTimeout(() => $("veil").remove(), 300),
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "a cover that stays is named",
    html: `<button id="go">Go</button><div id="consent" style="position:fixed;inset:0">We use cookies</div>`,
    clicks: true,
    steps: [click(text("Go"), briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", `covered by <div#consent> "We use cookies"`),
  },
  {
    name: "a cover that comes with the pointer",
    html: `<button id="go" style="margin:90px">Go</button>`,
    clicks: true,
    script() {
      const cover = (): void => {
        add(veil);
        setTimeout(() => $("veil").remove(), 200);
      };
      listen("go", "pointermove", cover, { once: true });
    },
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "behind a modal dialog",
    html: `<button id="go">Go</button><dialog id="box">Wait</dialog>`,
    clicks: true,
    script: () => $<HTMLDialogElement>("box").showModal(),
    steps: [click(role("button:Go"), briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "covered"),
  },
  {
    name: "aria-disabled",
    html: `<div id="go" role="button" aria-disabled="true">Go</div>`,
    clicks: true,
    steps: [click(text("Go"), briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "disabled"),
  },
  {
    name: "in a disabled fieldset",
    html: `<fieldset disabled><button id="go"><b>Go</b></button></fieldset>`,
    clicks: true,
    steps: [click(text("Go"), briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "disabled"),
  },
  {
    name: "only hidden matches",
    html: `<button id="go" style="visibility:hidden">Go</button>`,
    clicks: true,
    steps: [click(text("Go"), briefly)],
    ...refused("ELEMENT_NOT_INTERACTABLE", "hidden"),
  },
  {
    name: "transparent is not hidden",
    html: `<button id="go" style="opacity:0">Go</button>`,
    clicks: true,
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "moved by script, among its like",
    html: `<div id="list" style="position:absolute;display:grid">${["a", "b", "c", "d", "e"].map((id) => `<button id="${id}">${id}</button>`).join("")}</div>`,
    clicks: true,
    script() {
      let frame = 0;
      const move = (): void => {
        $("list").style.top = `${(frame * 23) % 200}px`;
        if (++frame < 40) requestAnimationFrame(move);
      };
      move();
    },
    steps: [click(text("c"))],
    received: ["c"],
  },
  {
    name: "a button that pulses for ever",
    html: `<style>@keyframes pulse { to { scale: 1.1 } }</style><button id="go" style="animation:pulse .3s infinite alternate">Go</button>`,
    clicks: true,
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "rows change places as the pointer arrives",
    html: `<ul id="list"><li><span>Ana</span> <button>Edit</button><li><span>Ben</span> <button>Edit</button></ul>`,
    script() {
      // The nodes stay and their text changes, as in a virtual list.
      const swap = (): void => {
        const [first, second] = document.querySelectorAll("span");
        if (first && second) [first.textContent, second.textContent] = [second.textContent, first.textContent];
      };
      listen("list", "pointermove", swap, { once: true });
      listen("list", "click", (event) => report((event.target as Element).parentElement?.firstChild?.textContent));
    },
    steps: [click(text("Edit", { within: css("li", { hasText: "Ben" }) }))],
    received: ["Ben"],
  },
  {
    name: "the layout shifts between press and release",
    html: `<p id="hint" style="height:60px">Required</p><button id="go" style="display:block;height:30px">Go</button>
      <button id="other" style="display:block;height:90px">Other</button>`,
    clicks: true,
    script: () => listen("go", "mousedown", () => $("hint").remove(), { once: true }),
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "a menu that acts on the press is pressed once",
    html: `<div id="menu"><div id="item">Archive</div></div>`,
    script: () =>
      listen("item", "pointerdown", () => {
        report("archived");
        $("menu").remove();
      }),
    steps: [click(text("Archive"))],
    received: ["archived"],
  },
  {
    name: "a button that disables itself is clicked once",
    html: `<button id="go">Go</button>`,
    clicks: true,
    script: () => listen("go", "click", () => $("go").setAttribute("disabled", "")),
    steps: [click(text("Go"))],
    received: ["go"],
  },
  {
    name: "a page that stops every event early",
    html: `<button id="go">Go</button>`,
    script() {
      for (const type of ["pointerdown", "mousedown", "pointerup", "click"]) {
        const stop = (event: Event): void => {
          event.stopImmediatePropagation();
          if (type === "click") report("clicked");
        };
        addEventListener(type, stop, true);
      }
    },
    steps: [click(text("Go"))],
    received: ["clicked"],
  },
  {
    name: "a row is not clicked on its delete button",
    html: `<div id="row" style="width:300px;text-align:center">Order 7 <button id="delete" style="width:200px">Delete</button> new</div>`,
    clicks: true,
    steps: [click(css("#row"))],
    received: ["row"],
  },
  {
    name: "rotated, zoomed and drawn in SVG",
    html: `<body style="zoom:1.7"><button id="slant" style="margin:60px;rotate:40deg;width:140px">Slant</button>
      <svg width="200" height="200"><circle id="ring" cx="100" cy="100" r="80" fill="none" stroke="red" stroke-width="30"/></svg>`,
    clicks: true,
    steps: [click(text("Slant")), click(css("#ring"))],
    received: ["slant", "ring"],
  },
  {
    name: "an element with display contents",
    html: `<a id="go" href="#" style="display:contents">Go</a>`,
    clicks: true,
    steps: [click(role("link:Go"))],
    received: ["go"],
  },
  {
    name: "two clicks are not a double click",
    html: `<button id="go">Go</button>`,
    script() {
      for (const type of ["click", "dblclick", "contextmenu"] as const) {
        listen("go", type, (event) => {
          event.preventDefault();
          report(type);
        });
      }
    },
    steps: [click(text("Go")), click(text("Go")), on("dblclick", text("Go")), on("rightclick", text("Go"))],
    received: ["click", "click", "click", "click", "dblclick", "contextmenu"],
  },
  {
    name: "other buttons, and keys that are held",
    html: `<button id="go">Go</button>`,
    script: () => listen("go", "mouseup", (e) => report([e.button, e.ctrlKey, e.shiftKey])),
    steps: [click(text("Go"), { button: "middle" }), click(text("Go"), { modifiers: "Ctrl+Shift" })],
    received: ["1,false,false", "0,true,true"],
  },
  {
    name: "a submenu under the pointer",
    html: `<style>li ul { display: none; position: absolute; left: 100px; top: 0; margin: 0 } li { position: relative; width: 100px } li:hover > ul { display: block }</style>
      <ul><li><span>File</span><ul><li><span>Share</span><ul><li id="mail">By mail</ul></ul></ul>`,
    clicks: true,
    steps: [on("hover", text("File")), on("hover", text("Share")), click(text("By mail"))],
    received: ["mail"],
  },
  {
    name: "a button that shows only under the pointer",
    html: `<style>p button { visibility: hidden } p:hover button { visibility: visible }</style><p>Ana <button id="a">Edit</button><p>Ben <button id="b">Edit</button>`,
    clicks: true,
    steps: [on("hover", css("p", { hasText: "Ben" })), click(text("Edit"))],
    received: ["b"],
  },
  {
    name: "a drag with the mouse to a place below the fold",
    html: `<div id="card" style="user-select:none">Card</div><div style="height:2000px"></div><div id="bin" style="height:80px">Bin</div>`,
    script() {
      let moves = -1;
      listen("card", "mousedown", () => moves++);
      addEventListener("mousemove", (event) => {
        if (event.buttons === 1 && moves >= 0) moves++;
      });
      addEventListener("mouseup", (event) => report(`${(event.target as Element).id} ${moves > 2}`));
    },
    steps: [on("drag", css("#card"), undefined, { to: css("#bin") })],
    received: ["bin true"],
  },
  {
    name: "native drag and drop onto a zone that the drag reveals",
    html: `<div id="card" draggable="true">Card</div><div id="zone" hidden style="height:80px;margin:50px">Zone</div>`,
    script() {
      listen("card", "dragstart", (event) => {
        event.dataTransfer?.setData("text/plain", "card 9");
        setTimeout(() => $("zone").removeAttribute("hidden"));
      });
      listen("zone", "dragover", (event) => event.preventDefault());
      listen("zone", "drop", (event) => report(event.dataTransfer?.getData("text/plain")));
    },
    steps: [on("drag", css("#card"), undefined, { to: css("#zone") })],
    received: ["card 9"],
  },
  {
    name: "nothing is picked up when there is nowhere to drop it",
    html: `<div id="card">Card</div>`,
    script: () => listen("card", "pointerdown", () => report("picked up")),
    steps: [on("drag", css("#card"), undefined, { to: css("#nowhere"), ...briefly })],
    ...refused("ELEMENT_NOT_FOUND", "#nowhere"),
  },
];
