// What steps from other tools need to know of fields, and to do with forms.

import { closest } from "./dom";
import { arm } from "./guard";
import { isEditingHost } from "./roles";
import { signal } from "./signals";
import { brief, controlFor, isEditable, isNativeToggle } from "./state";
import type { Answer } from "./types";

export function fieldKind(element: Element): Answer {
  const is = (kind: string, value?: string): Answer => ({ status: "ok", value: { kind, value } });
  if (element instanceof HTMLSelectElement) return is("select");
  if (element.matches("input[type=file i]")) return is("file");
  if (isNativeToggle(element)) return is("toggle", element.value);
  const isText = closest(element, isEditingHost) ?? (element.localName !== "body" && controlFor(element, isEditable));
  return is(isText ? "text" : "other");
}

export function submit(element: Element): Answer {
  const owner = element instanceof HTMLFormElement ? element : (element as HTMLInputElement).form;
  const form = owner ?? element.closest("form");
  if (!form) return { status: "invalid", seen: `${brief(element)} is in no form` };
  const { requestSubmit, querySelector, hasAttribute } = HTMLFormElement.prototype;
  const wrong = hasAttribute.call(form, "novalidate") ? null : querySelector.call(form, ":invalid:not(fieldset)");
  if (wrong) {
    const why = (wrong as HTMLInputElement).validationMessage;
    return { status: "blocked", seen: `the browser will not send the form, because of ${brief(wrong)}: ${why}` };
  }
  arm();
  signal("hit");
  // A field named "requestSubmit" would hide the form's own method.
  requestSubmit.call(form);
  return { status: "ok", done: true };
}
