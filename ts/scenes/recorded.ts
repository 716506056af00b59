// The scripts of the pages in internal/e2e/testdata/record, on which a person's input is recorded.
import { $, add, listen, report, shadow } from "./dom";
import { app, entry, nosy, redesign, table } from "./recordedapps";

function form(): void {
  const root = shadow($("sealed"), "closed", `<label>Coupon <input data-at="coupon"></label>`);
  document.addEventListener("formdata", ({ formData }: Partial<FormDataEvent>) => {
    formData?.set("coupon", root.querySelector("input")?.value ?? "");
    formData?.set("bio", $("bio").textContent);
  });
}

function widgets(): void {
  listen("tools", "mouseenter", () =>
    add(`<div class="pop" id="menu"><button data-at="import" data-says="import">Import</button></div>`, $("tools")),
  );
  listen("tools", "mouseleave", () => $("menu").remove());
  const open = (isOpen: boolean): void => {
    $("fruits").hidden = !isOpen;
    $("fruit").ariaExpanded = String(isOpen);
  };
  listen("fruit", "pointerdown", () => open(true));
  listen("fruits", "mousedown", ({ target }) => {
    report((target as Element).textContent);
    open(false);
  });
  listen("day", "focus", () => $("days").removeAttribute("hidden"));
  listen("days", "click", () => $("days").remove());
  listen("title", "dblclick", () => report("rename"));
  listen("file", "contextmenu", (event) => {
    event.preventDefault();
    report("menu");
  });
  listen("remove", "click", () => report(confirm("Remove it?") && prompt("Why?")));
  listen("attach", "click", () => {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.addEventListener("change", () => report(input.files?.[0]?.name));
    input.click();
  });
  listen("forge", "click", () => {
    $("forged").focus();
    document.execCommand("insertText", false, "forged");
    $("box").click();
    $("title").dispatchEvent(new PointerEvent("pointerdown", { bubbles: true, isPrimary: true }));
    $("forged").dispatchEvent(new KeyboardEvent("keydown", { bubbles: true, key: "Enter" }));
    $("forged").blur();
    report(`binding ${"roteRecord" in window}`);
  });
  listen("done", "dragover", (event) => event.preventDefault());
  listen("done", "drop", () => report("dropped"));
  listen("chat", "keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    report($("chat").value);
    $("chat").value = "";
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" || (event.ctrlKey && event.key === "k")) report(event.key);
  });
}

const pages: Record<string, () => void> = {
  "/app": app,
  "/entry": entry,
  "/table": table,
  "/nosy": nosy,
  "/redesign": redesign,
  "/form": form,
  "/widgets": widgets,
  "/frames": () => listen("approve", "click", () => open("/popup")),
  "/inner": () => listen("send", "click", () => report(location.hostname)),
  "/popup": () =>
    listen("allow", "click", () => {
      report("allowed");
      close();
    }),
  "/travel": () => {
    listen("return", "click", () => history.back());
    listen("hasty", "pointerdown", () => location.assign("/travel?record=hasty"));
  },
  "/login": () => {
    listen("show", "click", () => $("key").setAttribute("type", "text"));
    listen("key", "input", () => $("echo").replaceChildren(`Copy ${$("key").value}`));
  },
  "/order": () => listen("open", "click", () => $<HTMLDialogElement>("status").showModal()),
};

pages[location.pathname]?.();
addEventListener("click", ({ target }) => {
  const says = (target as Element).closest<HTMLElement>("[data-says]")?.dataset.says;
  if (says) report(says);
});
