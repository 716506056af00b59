import { on } from "./dom.ts";

/** How long a form that has been sent ignores another press. A download leaves the page as it is, so this must end. */
const resendAfterMs = 3000;

function ask(question: string, answer: string, proceed: () => void) {
  const dialog = document.querySelector<HTMLDialogElement>("#confirm");
  const [text, yes] = [dialog?.querySelector("p"), dialog?.querySelector("[value=yes]")];
  if (!dialog || !text || !yes) return;
  text.textContent = question;
  yes.textContent = answer;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && proceed();
  dialog.showModal();
}

function guardSending() {
  const sentAt = new WeakMap<HTMLFormElement, number>();
  let confirmed: HTMLElement | undefined;
  on("submit", "form[method=post]", (element, event) => {
    const [form, button] = [element as HTMLFormElement, event.submitter];
    if (button?.dataset.confirm && button !== confirmed) {
      event.preventDefault();
      ask(button.dataset.confirm, button.textContent, () => {
        confirmed = button;
        if (button.isConnected) form.requestSubmit(button);
        confirmed = undefined;
      });
    } else if (event.timeStamp - (sentAt.get(form) ?? -Infinity) < resendAfterMs) {
      event.preventDefault();
    } else {
      sentAt.set(form, event.timeStamp);
    }
  });
}

async function copy(button: HTMLElement) {
  const block = button.parentElement?.querySelector("pre");
  if (!block) return;
  try {
    await navigator.clipboard.writeText(block.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that is served without TLS has no clipboard.
    getSelection()?.selectAllChildren(block);
    button.textContent = "Selected";
  }
  setTimeout(() => button.replaceChildren("Copy"), 2000);
}

/** Shows a form's failure, under the address of its page, so that a reload does not send the form again. */
function showFailure() {
  const address = document.querySelector("main")?.dataset.address;
  if (address) history.replaceState(null, "", address);
  const problem = document.querySelector<HTMLElement>(".problem");
  for (let fold = problem?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  problem?.focus();
}

export function startForms() {
  guardSending();
  showFailure();
  on("input", "form", (form) => form.toggleAttribute("data-dirty", true));
  on("click", "[data-copy]", copy);
  on("change", "[data-check-all]", (element) => {
    const all = element as HTMLInputElement;
    for (const box of all.form?.elements ?? []) {
      if (box instanceof HTMLInputElement && box.name === all.dataset.checkAll) box.checked = all.checked;
    }
  });
  on("keydown", "body", (_, event) => {
    const search = document.querySelector<HTMLElement>("input[type=search]");
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping || !search) return;
    event.preventDefault();
    search.focus();
  });
}
