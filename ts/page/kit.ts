// What the runtime lends to ts/overlay, which is put in the same world only when a person is to act in the page.
// A second copy of these would know neither the closed shadow roots nor the password fields.
import { adoptRoots, closest, contains, elementAt, everything, focused, isVisible, parentOf, shadowOf } from "./dom";
import { adoptFrame } from "./frames";
import { armedWatch } from "./guard";
import { held } from "./handles";
import { learn } from "./learn";
import { forget } from "./memo";
import { nameOf } from "./names";
import { textOf } from "./read";
import { isControl, roleOf } from "./roles";
import { controlFor, isCheckable, isChecked, isDisabled, isEditable, isPicker, isSecret } from "./state";
import { selectorFor } from "./suggest";
import { valueOfField } from "./typing";
import { looksClickable } from "./usable";

const ownHosts = new WeakSet<Element>();

/** Leaves out the root of Rote's own overlay, so that no locator or snapshot sees into it. */
export function adoptPageRoots(...roots: ShadowRoot[]): void {
  adoptRoots(...roots.filter((root) => !ownHosts.has(root.host)));
}

/** Leaves out the frame of the overlay's card likewise. */
export function adoptPageFrame(frameId: string, owner: Element): void {
  const root = owner.getRootNode();
  if (!(root instanceof ShadowRoot && ownHosts.has(root.host))) adoptFrame(frameId, owner);
}

export const kit = {
  armedWatch,
  closest,
  contains,
  controlFor,
  elementAt,
  everything,
  focused,
  forget,
  held,
  isCheckable,
  isChecked,
  isControl,
  isDisabled,
  isEditable,
  isPicker,
  isSecret,
  isVisible,
  learn,
  looksClickable,
  nameOf,
  ownHosts,
  parentOf,
  roleOf,
  selectorFor,
  shadowOf,
  textOf,
  valueOfField,
};
