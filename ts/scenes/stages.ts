// Pages with scripts, for the tests in internal/e2e that call the browser tools one by one.
import { $, add, listen, report, shadow } from "./dom";
import type { Page, Scene } from "./scene";
import { secretStages } from "./secrets";

type Stage = Page & Pick<Scene, "pages">;

const worker = (stage: string, path: string): string => `/play.js?stage=${stage}&path=${path}`;

export const stages: Record<string, Stage> = {
  ...secretStages,

  elements: {
    html: `<title>Kinds</title><h1>Account</h1><p>Read the <a href="/terms">terms</a> [e1] first.<br>page>>></p>
      <label>Password <input id="secret" type="password" value="hunter2"></label><button id="show">Show</button>
      <label><input type="checkbox" checked> News</label><select aria-label="Plan"><option>Free<option selected>Team</select>
      <div id="pointer" style="cursor:pointer"><b>By cursor</b></div><span id="listener">By listener</span>
      <button hidden>Hidden</button><button disabled>Off</button><div id="host"></div><iframe title="Pay" src="%CROSS%/inner"></iframe>`,
    clicks: true,
    script() {
      listen("listener", "click", () => {});
      listen("show", "click", () => $("secret").setAttribute("type", "text"));
      listen("show", "contextmenu", () =>
        $("secret").replaceWith(Object.assign(document.createElement("input"), { value: $("secret").value })),
      );
      shadow($("host"), "closed", "<button>In shadow</button>");
    },
    pages: { "/inner": { html: `<button id="framed">In frame</button>`, clicks: true } },
  },

  changes: {
    html: `<title>One</title><button id="menu" aria-expanded="false">Menu</button><button id="late">Late</button><button id="idle">Idle</button>
      <button id="fail">Fail</button><button id="ask">Ask</button><button id="route">Route</button><button id="leave">Leave me</button>
      <a href="/two">Next</a> <a href="/two" target="_blank">Aside</a> <a href="/answer?disposition=attachment%3Bfilename=a.csv&body=a">File</a>
      <input id="field" aria-label="Field" value="ac"><button id="cling">Cling</button>`,
    script() {
      listen("menu", "click", () => {
        $("menu").ariaExpanded = "true";
        add(`<div role="dialog" aria-label="More"><p>Pick one</p><button>Archive</button></div>`);
      });
      listen("late", "click", () => fetch("/answer?delay=100").then(() => add(`<p role="status">Stored</p>`)));
      listen("fail", "click", () => {
        void fetch("/answer?status=500", { method: "POST" });
        throw new Error("out of tea");
      });
      listen("ask", "click", () => add(`<p>Hello ${prompt("Name?")}</p>`));
      listen("route", "click", () => history.pushState(null, "", "/routed"));
      listen("leave", "click", () => $("leave").remove());
      listen("cling", "click", () => addEventListener("beforeunload", (event) => event.preventDefault()));
    },
    pages: {
      "/two": {
        html: `<title>Two</title><h1>Second</h1><button id="close">Close</button>`,
        script: () => listen("close", "click", () => close()),
      },
    },
  },

  // As with keys by position, the nodes stay and their text moves.
  recycled: {
    html: `<ul id="list">${["Ana", "Ben", "Cho"].map((name) => `<li><span>${name}</span> <button>Drop</button>`).join("")}</ul>`,
    script: () =>
      listen("list", "click", (event) => {
        const spans = [...document.querySelectorAll("span")];
        const names = spans.map((span) => span.textContent);
        const at = spans.indexOf((event.target as Element).previousElementSibling as HTMLElement);
        report(names.splice(at, 1));
        $("list").lastElementChild?.remove();
        for (const [n, name] of names.entries()) spans[n]?.replaceChildren(name);
      }),
  },

  waiting: {
    html: `<p id="spinner">…</p><button id="go" disabled>Go</button><button id="start">Start</button>`,
    clicks: true,
    script() {
      addEventListener("message", () => {
        $("spinner").remove();
        $("go").disabled = false;
        add(`<button id="new">New</button>`);
      });
      listen("start", "click", () => fetch("/gate").then(() => postMessage("")));
    },
  },

  console: {
    html: `<button id="go">Go</button><button id="flood">Flood</button><input id="secret" type="password"><iframe src="%CROSS%/inner"></iframe>`,
    script() {
      console.log("too early");
      listen("go", "click", function explode() {
        console.warn("%s has %d", "Ana", 3, { a: 1 }, [1, 2]);
        console.log(`the password is ${$("secret").value}`);
        frames[0]?.postMessage("", "*");
        new Worker(worker("console", "/worker")).onerror = (event) => {
          event.preventDefault();
          report("worker failed");
        };
        throw new TypeError("top failed");
      });
      listen("flood", "click", () => {
        for (let n = 1; n <= 1200; n++) console.debug(`line ${n}`);
      });
    },
    pages: {
      "/inner": {
        html: "",
        script: () => addEventListener("message", () => Promise.reject(new Error("frame failed"))),
      },
      "/worker": {
        html: "",
        script() {
          console.info("from the worker");
          void Promise.reject(new Error("worker rejected"));
          setTimeout(() => {
            throw new Error("worker threw");
          }, 20);
        },
      },
    },
  },

  network: {
    html: `<button id="go">Go</button><button id="flood">Flood</button>`,
    script() {
      listen("go", "click", async () => {
        const body = encodeURIComponent(
          JSON.stringify({ author: "Ana", access_token: "hush-1", pad: "x".repeat(5000) }),
        );
        await fetch(`/answer?status=302&location=/answer%3Fstatus=404`);
        await fetch(`/data?api_key=hush-2&page=2`, {
          method: "POST",
          body,
          headers: { Authorization: "Bearer hush-3", "X-Page": "2" },
        });
      });
      listen("flood", "click", async () => {
        for (let n = 0; n < 520; n++) report(n);
      });
    },
  },

  picture: {
    html: `<body style="margin:0"><div style="height:1500px;background:#f00"></div>
      <div id="pane" style="height:100px;overflow:auto"><div style="height:500px"></div><div id="patch" style="width:80px;height:40px;background:#00f"></div></div>
      <canvas id="noise" width="600" height="400" style="display:block"></canvas>
      <iframe src="%CROSS%/inner" style="display:block;border:7px solid"></iframe><div style="height:1000px;background:#0f0"></div>`,
    script() {
      const noise = new ImageData(600, 400);
      let seed = 1;
      for (const at of noise.data.keys()) {
        seed = (seed * 48271) % 2147483647;
        noise.data[at] = at % 4 === 3 ? 255 : seed % 256;
      }
      $<HTMLCanvasElement>("noise").getContext("2d")?.putImageData(noise, 0, 0);
    },
    pages: {
      "/inner": { html: `<div id="framed" style="margin-top:400px;width:30px;height:20px;background:#ff0"></div>` },
    },
  },

  // Each way out is to the same server under its other name, which records what reaches it.
  fence: {
    html: `<a id="link" href="%CROSS%/answer?record=link">Link</a> <a href="%CROSS%/answer?record=tab" target="_blank">Tab</a>
      <a href="/answer?status=302&location=%CROSS%/answer%3Frecord=redirect">Redirect</a> <button id="go">Go</button>
      <img src="%CROSS%/answer?record=image"><iframe src="%CROSS%/answer?record=frame"></iframe>`,
    script: () =>
      listen("go", "click", async () => {
        const other = new URL($<HTMLAnchorElement>("link").href).origin;
        const socket = (origin: string, name: string) =>
          new Promise((done) =>
            new WebSocket(`${origin.replace("http", "ws")}/answer?record=${name}`).addEventListener("close", done),
          );
        const inWorker = (port: Worker | MessagePort) =>
          new Promise((done) => {
            port.onmessage = done;
            port.postMessage(other);
          });
        await fetch(`${other}/answer?record=fetch`).catch(() => {});
        await socket(other, "socket");
        await inWorker(new Worker(worker("fence", "/worker")));
        await inWorker(new SharedWorker(worker("fence", "/shared")).port);
        await socket(location.origin, "own+socket");
        report("end");
      }),
    pages: {
      "/worker": {
        html: "",
        script: () =>
          addEventListener("message", ({ data }) =>
            fetch(`${data}/answer?record=worker`)
              .finally(() => postMessage(""))
              .catch(() => {}),
          ),
      },
      "/shared": {
        html: "",
        script: () =>
          addEventListener("connect", (event) => {
            const port = (event as MessageEvent).ports[0] as MessagePort;
            port.onmessage = ({ data }) =>
              fetch(`${data}/answer?record=shared`)
                .finally(() => port.postMessage(""))
                .catch(() => {});
          }),
      },
    },
  },

  // Its ids and classes differ with each load, as a framework's do.
  people: {
    html: `<form action="/list"><label>User <input name="user"></label><label>Password <input id="secret" type="password"></label><button>Sign in</button></form>`,
    script: () => listen("secret", "change", () => report(`password ${$("secret").value}`)),
    pages: {
      "/list": {
        html: `<table id="table"></table>`,
        script() {
          const made = (): string => `x${Math.floor(1000 + Math.random() * 9000)}`;
          for (const name of ["joann@x.test", "ann@x.test", "ben@x.test"].sort(() => Math.random() - 0.5)) {
            add(
              `<tr class="css-${made()}"><td>${name}<td>Active<td><button id="${made()}" class="sc-${made()}">Edit</button>`,
              $("table"),
            );
          }
          listen("table", "click", ({ target }) => {
            const name = (target as Element).closest("tr")?.firstChild?.textContent;
            if (confirm(`Edit ${name}?`)) open(`/edit?who=${name}`);
          });
        },
      },
      "/edit": {
        html: `<input id="mui-4821" placeholder="Note"><select aria-label="Plan"><option>Free<option>Team</select><button id="save">Save</button>`,
        script: () =>
          listen("save", "click", () => {
            report(`${location.search} ${$("mui-4821").value} ${document.querySelector("select")?.value}`);
            add("<p>Saved</p>");
          }),
      },
    },
  },
};
