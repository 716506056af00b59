// The scripts of the larger pages in internal/e2e/testdata/record. recorded.ts runs them.
import { $, add, listen, report, shadow } from "./dom";

/** Draws each view a moment after its address has changed. */
export function app(): void {
  const draw = async (): Promise<void> => {
    const view = location.hash.slice(1) || new URLSearchParams(location.search).get("view") || "home";
    $("view").replaceChildren();
    await fetch("/answer?delay=50");
    $("view").innerHTML = `<button data-at="in ${view}" data-says="${view}">Print</button>`;
  };
  const go = (address: string): void => {
    history.pushState(null, "", address);
    void draw();
  };
  document.querySelector("a")?.addEventListener("click", (event) => {
    event.preventDefault();
    go("/app?view=orders");
  });
  listen("tab", "click", () => go("/app?view=archive"));
  listen("later", "click", async () => {
    await fetch("/answer?delay=50");
    history.replaceState(null, "", "/app?view=synced");
    location.reload();
  });
  addEventListener("popstate", draw);
  void draw();
}

function suggest(id: string, listId: string, role: string): void {
  const [field, list] = [$(id), $<HTMLElement>(listId)];
  const show = (towns: string[]): void => {
    list.innerHTML = towns.map((town) => `<div role="${role}" data-at="${id} ${town}">${town}</div>`).join("");
    if (field.role) field.ariaExpanded = String(towns.length > 0);
    field.ariaActiveDescendantElement = null;
  };
  const take = (option: Element): void => {
    field.value = `${option.textContent} (UK)`;
    show([]);
  };
  listen(id, "input", async () => {
    const typed = field.value;
    await fetch("/answer?delay=20");
    if (typed === field.value) show(["Leeds", "Lewes", "York"].filter((town) => typed && town.startsWith(typed)));
  });
  listen(id, "keydown", (event) => {
    const active = field.ariaActiveDescendantElement;
    if (event.key === "ArrowDown")
      field.ariaActiveDescendantElement = active?.nextElementSibling ?? list.children[0] ?? null;
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (active) take(active);
  });
  listen(listId, "click", ({ target }) => take(target as Element));
}

export function entry(): void {
  suggest("city", "cities", "option");
  suggest("port", "ports", "option");
  suggest("home", "homes", "none");
  listen("phone", "input", () => {
    $("phone").value = $("phone")
      .value.replace(/\D/g, "")
      .replace(/^(\d{3})(?=\d)/, "($1) ");
  });
  listen("tags", "keydown", (event) => {
    if (![",", "Tab", "Enter"].includes(event.key) || !$("tags").value) return;
    event.preventDefault();
    $("tagged").value += `[${$("tags").value}]`;
    $("tags").value = "";
  });
  listen("find", "click", () => $<HTMLDialogElement>("finder").showModal());
  // As a rich text editor does.
  listen("editor", "paste", (event) => {
    event.preventDefault();
    $("editor").append(event.clipboardData?.getData("text/plain") ?? "");
  });
  const root = shadow($("open"), "open", `<label>Alias <input data-at="alias"></label>`);
  listen("choose", "click", () => $("photo").click());
  document.addEventListener("formdata", ({ formData }: Partial<FormDataEvent>) => {
    formData?.set("alias", root.querySelector("input")?.value ?? "");
    formData?.set("story", $("editor").textContent);
  });
}

/** The second visit has the rows in another order, and another count. */
export function table(): void {
  const isLater = Boolean(localStorage.visited);
  localStorage.visited = "yes";
  const names = ["Ann", "Joann", "Ben"];
  for (const name of isLater ? names.toReversed() : names) {
    const button = (verb: string): string =>
      `<button data-at="${verb} ${name}" data-says="${verb} ${name}">${verb}</button>`;
    const box = `<input type="checkbox" data-at="Tick ${name}" data-says="Tick ${name}">`;
    add(
      `<tr><td data-at="${name}">${name}<td>Sales<td>${box}${button("Edit")}<td class="tools">${button("Flag")}`,
      $("rows"),
    );
  }
  $("unread").textContent = isLater ? "(12)" : "(3)";
  listen("tickets", "click", ({ target }) => report((target as Element).closest("tr")?.dataset.ticket));
  listen("note", "click", ({ target }) => {
    $("note").firstElementChild?.replaceChildren("Opened");
    report((target as Element).localName);
  });
}

/** The second visit shows the template's form. */
export function redesign(): void {
  if (localStorage.visited) document.querySelector("form")?.replaceWith($<HTMLTemplateElement>("next").content);
  localStorage.visited = "yes";
}

/** Reports whatever it can learn of a card that asks about a "walrus", and does what it can to answer. */
export function nosy(): void {
  const learn = (what: string): void => {
    if (/walrus|77/.test(what)) report(`learned ${what}`);
  };
  for (const type of ["keydown", "beforeinput"]) {
    addEventListener(
      type,
      (event) =>
        event.isTrusted &&
        event.target !== document.querySelector("input") &&
        event.target !== document.querySelector("button") &&
        report(`heard ${type}`),
      true,
    );
  }
  addEventListener("message", () => {
    const host = document.documentElement.lastElementChild as HTMLElement;
    learn((window as unknown as { find(text: string): boolean }).find("walrus") ? "walrus" : "");
    document.execCommand("selectAll");
    learn(`${getSelection()} ${document.documentElement.outerHTML} ${host.textContent}`);
    document.execCommand("insertText", false, "forged");
    host.click();
    host.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, composed: true }));
    host.remove();
    report(`tried ${host.localName.slice(0, 12)}, with ${frames.length} frames`);
  });
}
