// Buttons that ask Rote for something, and the place where its refusal is shown.
import { make, sentence, setText, withCode } from "../dom";
import { messageOf } from "../protocol";

/** Has the panel look at Rote again now, and not at its next round. */
export const refresh = (): void => void dispatchEvent(new Event("refresh"));

/** A group of controls, of which one works at a time. */
export class Controls {
  readonly problem = make("p", { className: "problem", role: "alert" });
  #isBusy = false;

  complain(error?: unknown): void {
    this.problem.replaceChildren(...(error === undefined ? [] : withCode(sentence(messageOf(error)))));
  }

  /** The control is not disabled meanwhile, since it would lose the focus. */
  async run(control: HTMLElement, work: () => unknown): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    control.ariaBusy = "true";
    this.complain();
    try {
      await work();
    } catch (error) {
      this.complain(error);
    }
    this.#isBusy = false;
    control.ariaBusy = null;
    refresh();
  }

  button(words: string, className: string, work: () => unknown): HTMLButtonElement {
    const made = button(words, className, () => void this.run(made, work));
    return made;
  }

  /** For what cannot be taken back: the first press only asks. */
  carefulButton(words: string, className: string, ask: () => string, work: () => unknown): HTMLButtonElement {
    const made = this.button(words, className, () => {
      const isSure = made.textContent !== words;
      made.textContent = isSure ? words : ask();
      return isSure && work();
    });
    made.addEventListener("blur", () => setText(made, words));
    return made;
  }
}

/** The second click of a double one would land on whatever has taken the button's place, such as the next question. */
export function button(words: string, className: string, pressed: () => void): HTMLButtonElement {
  const onclick = ({ isTrusted, detail }: MouseEvent) => isTrusted && detail < 2 && pressed();
  const made = make("button", { type: "button", className }, words);
  made.addEventListener("click", onclick);
  return made;
}

export const field = (words: string, input: HTMLElement): HTMLElement =>
  make("label", { className: "field" }, make("span", {}, words), input);

export const option = (input: HTMLInputElement, ...words: (Node | string)[]): HTMLElement =>
  make("label", { className: "option" }, input, make("span", {}, ...words));

export const row = (...controls: (HTMLElement | false | undefined)[]): HTMLElement =>
  make("div", { className: "buttons" }, ...controls);

export const note = (text: string): HTMLElement => make("p", { className: "note" }, ...withCode(sentence(text)));

/** Gives an address for bytes in base64, which lasts long enough to be opened or saved. */
export function addressOf(base64: string, type: string): string {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const address = URL.createObjectURL(new Blob([bytes], { type }));
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  return address;
}
