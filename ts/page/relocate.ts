// New locators for the element that a repair has chosen.
import { describe } from "./describe";
import { find } from "./locate";
import { markOf } from "./mark";
import { sceneElement } from "./scene";
import { kindOf, proposals, selectorFor } from "./suggest";
import type { Described, Locator, Mark, Target } from "./types";

export interface Relocated {
  element: Described;
  mark: Mark;
  /** Each finds the element alone, under the target's `within` and `hasText`. Go chooses among them. */
  named: Locator[];
  placed: Locator[];
}

/** The way down from a scope, which holds for each row that the scope may be. */
function wayFrom(scope: Element | undefined, element: Element): Locator[] {
  const steps: string[] = [];
  let inner = element;
  for (; inner !== scope && inner.parentElement; inner = inner.parentElement) {
    let place = 1;
    for (let before = inner.previousElementSibling; before; before = before.previousElementSibling) place++;
    steps.unshift(`*[${place}]`);
  }
  return inner === scope ? [{ kind: "xpath", value: `./${steps.join("/")}` }] : [];
}

export function relocate(index: number, target: Target): Relocated | undefined {
  const element = sceneElement(index);
  if (!element) return undefined;
  const finds = (locator: Locator): boolean => {
    const { status, elements } = find(
      { ...target, first: false, includeHidden: false, locators: [locator] },
      { hidden: true },
    );
    return status === "ok" && elements[0] === element;
  };
  const described = describe(element);
  const byKind = { kind: "css", value: kindOf(element) };
  const named = [
    ...proposals(element),
    ...(target.within ? [] : described.locators.filter(({ kind }) => kind === "xpath")),
  ];
  const placed = target.within
    ? [byKind, ...wayFrom(find(target.within, { scope: true }).elements[0], element)]
    : [
        ...(byKind.value === element.localName && !target.hasText ? [] : [byKind]),
        ...(target.hasText ? [] : [{ kind: "css", value: selectorFor(element) }]),
      ];
  return { element: described, mark: markOf(element), named: named.filter(finds), placed: placed.filter(finds) };
}
