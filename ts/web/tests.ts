import { make, on } from "./shell/dom.ts";

// A list of choices always ends with an empty one.
on("change", "[data-growing]", (list) => {
  const last = list.lastElementChild;
  if (!(last instanceof HTMLSelectElement) || !last.value) return;
  const next = last.cloneNode(true) as HTMLSelectElement;
  next.value = "";
  next.ariaLabel = `${list.dataset.growing} ${list.querySelectorAll("select").length + 1}`;
  list.append(next);
});

// Pictures are deleted after a time, while their executions stay.
function replaceIfGone(picture: EventTarget | null) {
  if (!(picture instanceof HTMLImageElement)) return;
  picture.replaceWith(make("p", `gone quiet ${picture.className}`, picture.alt && "The picture is no longer kept."));
}

document.addEventListener("error", (event) => replaceIfGone(event.target), true);
for (const picture of document.querySelectorAll("img")) {
  if (picture.complete && picture.currentSrc && picture.naturalWidth === 0) replaceIfGone(picture);
}
