// Pages for the tests of saved secrets in internal/e2e.
import { $, add, listen, report, shadow } from "./dom";
import type { Page, Scene } from "./scene";

const login = `<label>Password <input id="pw" type="password"></label>`;

/** Reports all that reaches the document, so that a stray key shows. */
function eavesdrop(): void {
  addEventListener("keydown", (event) => report(`key ${event.key}`), true);
  addEventListener("input", (event) => report(`input ${(event.target as HTMLInputElement).value}`), true);
}

export const secretStages: Record<string, Page & Pick<Scene, "pages">> = {
  // A site that repeats what it is given in every way that it can.
  gossip: {
    html: `<title>Sign in</title>${login}<label>Token <input id="token"></label><button id="go">Sign in</button>`,
    script() {
      listen("go", "click", async () => {
        const [value, pin] = [$("pw").value, $("token").value];
        report(`${value} ${pin}`);
        const query = new URLSearchParams({ body: JSON.stringify({ echo: value }), type: "text/plain", p: pin });
        const basic = btoa(`ada:${value}`);
        const said = Object.assign(document.createElement("p"), { id: "said", textContent: `Wrong: ${value}, ${pin}` });
        const link = Object.assign(document.createElement("a"), { href: `/x/${encodeURIComponent(value)}` });
        link.textContent = `${"Try again now or later on. ".repeat(3)}${value}`;
        document.body.append(said, link, Object.assign(document.createElement("input"), { id: "copy", value }));
        add(`<p style="text-transform:uppercase">${said.innerHTML}</p><p>${basic}</p>`);
        add(`<table><tr><th>${said.innerHTML}<tr><td>${pin}</table>`);
        document.title = value;
        history.replaceState(null, "", `/after/${encodeURIComponent(value)}?${query}`);
        console.log(value, { value, long: `${"x".repeat(40)}${value}${"y".repeat(60)}` }, basic, pin);
        await fetch(`/answer?${query}`, { headers: { "X-Echo": basic } });
        await fetch(`/answer/${encodeURIComponent(value)}/${pin}`, { method: "POST" });
        alert(`No: ${value} ${pin}`);
        throw new Error(`refused ${value} ${pin}`);
      });
    },
  },

  origins: {
    html: login,
    script: eavesdrop,
    pages: {
      "/holds-other": { html: `<iframe src="%CROSS%/"></iframe>` },
      "/holds-own": { html: `<iframe src="%ORIGIN%/own"></iframe>` },
      "/sandboxed": { html: `<iframe sandbox="allow-scripts" src="%ORIGIN%/own"></iframe>` },
      "/own": { html: login, script: () => listen("pw", "keyup", (e) => e.key === "Enter" && report($("pw").value)) },
      "/thief": { html: `<input id="loot" autofocus>`, script: eavesdrop },
      "/leaves": {
        html: `${login}<a id="away" href="%CROSS%/thief"></a>`,
        script: () =>
          listen("pw", "input", () => {
            if ($("pw").value.length === 1) $("away").click();
            // The other page is there long before the last character.
            for (const end = performance.now() + 20; performance.now() < end; );
          }),
      },
      "/loses-focus": {
        html: `${login}<iframe id="frame" src="%CROSS%/thief"></iframe>`,
        script: () => listen("pw", "input", () => $<HTMLIFrameElement>("frame").focus()),
      },
    },
  },

  // Each key moves on to the next box, as in many forms for one-time codes.
  boxes: {
    html: `<div id="code">${`<input maxlength="1" size="1">`.repeat(6)}</div>`,
    script: () =>
      listen("code", "keyup", (event) => {
        const box = event.target as HTMLInputElement;
        if (event.keyCode !== box.value.charCodeAt(0)) return;
        if (box.nextElementSibling instanceof HTMLElement) box.nextElementSibling.focus();
        else report([...document.querySelectorAll("input")].map(({ value }) => value).join(""));
      }),
  },

  // All that is red here would be a secret on show.
  inRed: {
    html: `<style>* { color: red; font-size: 30px; caret-color: transparent } #open { color: blue }</style>
      <input id="typed"><input id="copy"><p id="said"></p><div id="host"></div><p id="open">Hello</p><iframe id="frame" src="%CROSS%/inner"></iframe>`,
    script() {
      const root = shadow($("host"), "closed", "<b></b>");
      listen("typed", "input", () => {
        const { value } = $("typed");
        $("copy").value = `is ${value}`;
        $("said").textContent = value;
        root.firstElementChild?.replaceChildren(value);
        $<HTMLIFrameElement>("frame").contentWindow?.postMessage(value, "*");
      });
    },
    pages: {
      "/inner": {
        html: `<p id="said" style="color:red;font-size:30px"></p>`,
        script: () => addEventListener("message", (event) => $("said").replaceChildren(event.data)),
      },
    },
  },
};
