// Which fields are secret. What they hold is kept in this world, only to be taken out of what leaves it.
import { kit } from "./kit";

const SECRET_PURPOSE = /\b(one-time-code|cc-number|cc-csc)\b/i;
const SECRET_NAME = /passw(or)?d(?!less)|passphrase|passcode|^(pwd|pin|otp|cvv|cvc)$/i;
/** A password such as "admin" stands in markup by chance. internal/teach has the same rule. */
const COMMONPLACE = /^(.{0,3}|[A-Za-z][a-z]{0,7})$/s;

/** The names and ids of password fields: "Show" may put a plain field in the place of one that is still empty. */
const marks = new Set<string>();
const entered = new Map<Element, { name: string; value: string }>();

const marksOf = (input: HTMLInputElement): string[] => [input.name, input.id].filter(Boolean);

/** Looks at the password fields before a press can turn one into a plain field. */
export function notePasswordFields(): void {
  for (const element of kit.everything().elements) {
    if (element instanceof HTMLInputElement && kit.isSecret(element))
      for (const mark of marksOf(element)) marks.add(mark);
  }
}

export function isSecret(field: Element): boolean {
  if (!(field instanceof HTMLInputElement) || kit.isPicker(field)) return false;
  return (
    kit.isSecret(field) ||
    entered.has(field) ||
    SECRET_PURPOSE.test(field.getAttribute("autocomplete") ?? "") ||
    marksOf(field).some((mark) => marks.has(mark) || SECRET_NAME.test(mark))
  );
}

export function holdsSecret(text: string): boolean {
  return concealed(text) !== text;
}

export function concealed(text: string): string {
  let rest = text;
  for (const { value } of entered.values()) {
    if (COMMONPLACE.test(value)) continue;
    // A selector has its quotes and backslashes escaped.
    for (const form of [value, value.replace(/["\\]/g, "\\$&"), encodeURIComponent(value.toWellFormed())]) {
      rest = rest.replaceAll(form, "***");
    }
  }
  return rest;
}

/** What to call the secret in a field, if it holds one. A password that is typed again keeps its first name. */
export function secretIn(field: Element, value: string): string | undefined {
  if (!isSecret(field) && !holdsSecret(value)) return undefined;
  const twin = [...entered].find(([other, old]) => other !== field && old.value === value && value.length > 3);
  const name = twin?.[1].name ?? (kit.nameOf(field) || field.getAttribute("name") || "password");
  if (value) entered.set(field, { name, value });
  return name;
}
