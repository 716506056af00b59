// The script of the pages in internal/convert/testdata. It reports what is done to them.

import { $, add, report } from "../dom";

function at(event: MouseEvent): string {
  const { x, y } = (event.currentTarget as Element).getBoundingClientRect();
  // To the nearest ten, since a box may begin between two pixels.
  const near = (pixels: number): number => Math.round(pixels / 10) * 10;
  return `${near(event.clientX - x)},${near(event.clientY - y)}`;
}

const actions: Record<string, () => void> = {
  alert: () => alert("Saved {{it}}"),
  confirm: () => report(`confirm ${confirm("Delete the booking?")}`),
  prompt: () => report(`prompt ${prompt("Your name?", "Guest")}`),
  chain: () => {
    if (confirm("Sure?")) alert("Gone");
    report("chained");
  },
  popup: () => open("/popup.html"),
  later: () =>
    setTimeout(() => {
      add(`<p id="late">Ready now</p>`);
      $("spinner").remove();
      $("veil").hidden = true;
      $("locked").readOnly = false;
      $("city").disabled = true;
    }, 50),
};

addEventListener("click", (event) => {
  const { says, does } = (event.target as HTMLElement).dataset;
  if (says) report(says);
  if (does) actions[does]?.();
});

for (const type of ["dblclick", "mouseover", "mouseout", "mousedown", "mouseup"] as const) {
  for (const element of document.querySelectorAll<HTMLElement>(`[data-hears~=${type}]`)) {
    element.addEventListener(type, (event) => report(element.id === "pad" ? `${type} ${at(event)}` : type));
  }
}

if (document.getElementById("pad")) {
  $("spot").addEventListener("click", (event) => report(`spot ${at(event)}`));
  $("spot").addEventListener("dblclick", (event) => report(`double ${at(event)}`));
  $("card").addEventListener("dragstart", (event) => event.dataTransfer?.setData("text/plain", "card"));
  $("bin").addEventListener("dragover", (event) => event.preventDefault());
  $("bin").addEventListener("drop", (event) => report(`dropped ${event.dataTransfer?.getData("text/plain")}`));
  $("notes").addEventListener("blur", () => report(`notes ${$("notes").textContent.trim()}`));
  $("file").addEventListener("change", () => report(`file ${$("file").files?.[0]?.name}`));
}
