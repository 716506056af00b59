// The pages of macros. Each works without this, which only spares a press of a button.

import { make, on, rendered } from "./shell/dom.ts";

const checkAfterMs = 250;

/** Sends a form to the server, and gives the answer unless a later call has overtaken this one. */
function asker() {
  let latest: AbortController | undefined;
  return async (address: string, form: HTMLFormElement): Promise<DocumentFragment | undefined> => {
    latest?.abort();
    latest = new AbortController();
    const { signal } = latest;
    const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    try {
      const response = await fetch(address, { method: "POST", body, signal });
      if (!response.ok) throw new Error(response.status === 401 ? "you are signed out" : response.statusText);
      return rendered(await response.text());
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  };
}

function failure(what: string, error: unknown): HTMLElement {
  return make("p", "notice warn", `${what}: ${error instanceof Error ? error.message : error}`);
}

/** Shows the fields that the step's type takes, and what the step says or what is wrong with it. */
function startStepForm(verdict: HTMLElement, form: HTMLFormElement) {
  const ask = asker();
  let timer = 0;
  const check = async () => {
    try {
      const answer = await ask(verdict.dataset.verdict ?? "", form);
      if (answer) verdict.replaceChildren(answer);
    } catch (error) {
      verdict.replaceChildren(failure("Not checked", error));
    }
  };
  const showFields = () => {
    const type = String(new FormData(form).get("type"));
    for (const part of form.querySelectorAll<HTMLElement>("[data-for]")) {
      part.hidden = !part.dataset.for?.split(" ").includes(type);
    }
  };
  form.addEventListener("input", () => {
    showFields();
    clearTimeout(timer);
    timer = setTimeout(check, checkAfterMs);
  });
  showFields();
  check();
}

/** Reads the file anew when a choice changes. What was typed meanwhile, the focus and open folds stay. */
function startPreview() {
  const ask = asker();
  on("change", "[data-preview] :is(select, [name=headerRow])", async (control) => {
    const [form, old] = [control.closest("form"), control.closest("[data-preview]")];
    if (!form || !old || control.matches("[name=key], [name=onError]")) return;
    try {
      const fresh = (await ask(form.action, form))?.querySelector("[data-preview]");
      if (!fresh) return;
      const focused = document.activeElement?.id;
      for (const input of fresh.querySelectorAll<HTMLInputElement>("input[id], [name=onError]")) {
        const typed = document.getElementById(input.id);
        if (typed instanceof HTMLInputElement || typed instanceof HTMLSelectElement) input.value = typed.value;
      }
      if (old.querySelector("details[open]")) fresh.querySelector("details")?.toggleAttribute("open", true);
      old.replaceChildren(...fresh.childNodes);
      if (focused) document.getElementById(focused)?.focus();
    } catch (error) {
      old.prepend(failure("The preview is out of date", error));
    }
  });
}

/** Says in the tab's title that a run waits, for someone who is looking at another window. */
function watchForQuestions(content: HTMLElement) {
  const title = document.title;
  const show = () => {
    document.title = content.querySelector("[data-question]") ? `Question · ${title}` : title;
  };
  new MutationObserver(show).observe(content, { childList: true, subtree: true });
  show();
}

/** Shows the fields that an import's destination needs. */
function startDestination(choice: HTMLSelectElement) {
  const show = () => {
    for (const part of document.querySelectorAll<HTMLElement>("[data-destination]")) {
      part.hidden = part.dataset.destination === "new" ? choice.value !== "new" : choice.value === "macros";
    }
  };
  choice.addEventListener("change", show);
  show();
}

const destination = document.querySelector<HTMLSelectElement>("select[name=to]");
if (destination) startDestination(destination);
const verdict = document.querySelector<HTMLElement>("[data-verdict]");
const stepForm = verdict?.closest("form");
if (verdict && stepForm) startStepForm(verdict, stepForm);
startPreview();
const live = document.querySelector<HTMLElement>("[data-live]");
if (live) watchForQuestions(live);
