// The script of the pages in internal/convert/testdata/studio. It reports what is done to them.

import { $, add, listen, report, shadow } from "../dom";

const actions: Record<string, () => void> = {
  confirm: () => report(`confirm ${confirm("Sure?")}`),
  prompt: () => report(`prompt ${prompt("Name?")}`),
  popup: () => open(`/room.html?token=${Math.random()}`),
  later: () => {
    setTimeout(() => {
      add(`<p id="late">Ready</p>`);
      $("spinner").remove();
    }, 50);
  },
  cookies: () => report(`cookies [${document.cookie}]`),
  bake: () => Reflect.set(document, "cookie", "seen=1"),
  device: () => report(`${innerWidth}x${innerHeight} ${devicePixelRatio} touch ${navigator.maxTouchPoints > 0}`),
  scrolled: () => report(`scrolled ${scrollY} ${$("pane").scrollLeft},${$("pane").scrollTop}`),
  edited: () => report($("editor").textContent),
  ping: async () => {
    const answer = await fetch("/answer").catch(() => undefined);
    document.title = `${navigator.onLine} ${answer?.ok}`;
  },
};

addEventListener("click", (event) => {
  const { say, run } =
    (event.composedPath()[0] as HTMLElement).closest<HTMLElement>("[data-say],[data-run]")?.dataset ?? {};
  if (say) report(say + (event.shiftKey ? " with Shift" : ""));
  if (run) actions[run]?.();
});

if ($("spot")) {
  let pressedAt = 0;
  const near = (pixels: number): number => Math.round(pixels / 10) * 10;
  listen("spot", "mousedown", (event) => {
    pressedAt = event.timeStamp;
  });
  listen("spot", "mouseup", (event) => {
    event.preventDefault();
    const isLong = $("spot").dataset.timed && event.timeStamp - pressedAt >= 90;
    report(`button ${event.button} at ${near(event.offsetX)},${near(event.offsetY)}${isLong ? " held" : ""}`);
  });
  listen("spot", "dblclick", () => report("double"));
  listen("spot", "contextmenu", (event) => event.preventDefault());
  listen("menu", "mousemove", () => report("hover"), { once: true });
  for (const type of ["keydown", "keyup"] as const) {
    listen("keys", type, (event) => report(`${type} ${event.ctrlKey ? "Ctrl+" : ""}${event.key}`));
  }
  const card = shadow(
    $("card"),
    "open",
    `<p><button id="in" data-say="in card">Open</button></p><span id="deeper"></span>`,
  );
  shadow(card.getElementById("deeper") as Element, "open", `<button class="deep" data-say="deep">Deep</button>`);
  Object.assign($("card"), { booking: { nights: 2, guests: ["Ada"] } });
}
