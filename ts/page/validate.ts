// What targets match in a page that nobody acts on, and how those matches differ.
import { isChooser } from "./choices";
import { namesOf, shownName, shownRole, statesOf } from "./describe";
import { contextsOf, piecesOf, territoriesOf } from "./distinguish";
import { closest, isVisible, parentOf } from "./dom";
import { BadLocator, type Found, find, matchesOf } from "./locate";
import { remembered } from "./memo";
import { nearMisses } from "./near";
import { isEditingHost } from "./roles";
import { brief, controlFor, isCheckable, isEditable } from "./state";
import { isItem, kindOf, locatorsFor, namedLocators, proposals } from "./suggest";
import { shorten } from "./text";
import type { Locator, Target } from "./types";

const MAX_SAMPLES = 10;
/** How many matches the samples are told apart from. */
const MAX_RIVALS = 200;
/** Each scope that is tried reads the text around every match. */
const MAX_SCOPED = 1000;
const ATTRIBUTES = ["id", "name", "type", "href", "data-testid", "class"];

export interface Probe {
  target: Target;
  /** The command takes any number of elements. */
  many: boolean;
  type: string;
}

interface Sample {
  tag: string;
  role: string;
  name: string;
  context: string;
  states: string[];
  attributes: Record<string, string>;
  locators: Locator[];
  target?: Target;
}

interface Finding {
  count: number;
  /** Those of the matches that are hidden, and the hidden elements that were passed over for visible ones. */
  hidden: number;
  passedOver: number;
  perLocator: number[];
  samples: Sample[];
  nearMisses: Sample[];
  note?: string;
  /** Why the command could not work, whatever the count. */
  flaw?: string;
}

const finds = (target: Target, element: Element): boolean => {
  const { status, elements } = find(target, { hidden: true });
  return status === "ok" && elements[0] === element;
};

/** "The Edit button in the card that says Ada", for an element that has no name to itself. */
function scopedTarget(element: Element, territory: Element): Target | undefined {
  const [own] = proposals(element);
  if (!own || territory === element) return undefined;
  const scopes = new Set([closest(parentOf(element), isItem) ?? territory, territory]);
  for (const scope of scopes) {
    const locators = [{ kind: "css", value: kindOf(scope) }];
    const words = piecesOf(scope).filter((piece) => piece.length <= 80 && !/^#?\d{1,3}$/.test(piece));
    const withins: Target[] = [
      ...(isItem(scope) && !scope.matches("fieldset") ? [] : namedLocators(scope))
        .filter(({ kind }) => kind !== "text")
        .map((locator) => ({ locators: [locator] })),
      ...words.slice(0, 4).map((hasText) => ({ locators, hasText })),
    ];
    const within = withins.find((within) => finds({ locators: [own], within }, element));
    if (within) return { locators: [own], within };
  }
  return undefined;
}

function samplesOf(elements: Element[]): Sample[] {
  const rivals = elements.slice(0, MAX_RIVALS);
  const [first] = rivals;
  if (!first) return [];
  const isSeveral = rivals.length > 1;
  const contexts = isSeveral ? contextsOf(rivals, shownName(first)) : [];
  const territories = territoriesOf(rivals);
  return rivals.slice(0, MAX_SAMPLES).map((element, at) => {
    const { name, near } = namesOf(element, 100);
    const present = ATTRIBUTES.filter((key) => element.getAttribute(key));
    const needsScope = isSeveral && elements.length <= MAX_SCOPED && !namedLocators(element).length;
    return {
      tag: element.localName,
      role: shownRole(element),
      name: name || (near ?? ""),
      context: contexts[at] ?? "",
      states: [...statesOf(element), ...(isVisible(element) ? [] : ["hidden"])],
      attributes: Object.fromEntries(present.map((key) => [key, shorten(element.getAttribute(key) ?? "", 80)])),
      locators: locatorsFor(element),
      target: needsScope ? scopedTarget(element, territories[at] ?? element) : undefined,
    };
  });
}

function whyUnfit(element: Element, type: string): string | undefined {
  if (type === "type" && !closest(element, isEditingHost) && !controlFor(element, isEditable))
    return `${brief(element)} is not a text field`;
  if (type === "select" && !controlFor(element, isChooser))
    return `${brief(element)} is not a select, combobox or listbox`;
  if (type === "check" && !controlFor(element, isCheckable))
    return `${brief(element)} is not a checkbox, radio button or switch`;
  return undefined;
}

/** Without its style sheets a page hides other things than it would, so a hidden match is better than none. */
const seek = (target: Target, many: boolean): Found => sought(JSON.stringify([target, many]));

const sought = remembered((key: string): Found => {
  const [target, many] = JSON.parse(key) as [Target, boolean];
  return find(target, { hidden: true, many });
});

const samplesNear = remembered((key: string): Sample[] => samplesOf(nearMisses(JSON.parse(key) as Target)));

function examine({ target, many, type }: Probe): Finding {
  const { status, elements, note } = seek(target, many);
  const each = target.locators.map((locator) => seek({ ...target, locators: [locator] }, many).elements);
  const [first] = elements;
  const used = target.locators[each.findIndex((found) => found[0] === first && found.length === elements.length)];
  const isPlain = used && !target.within && !target.hasText && target.nth === undefined;
  return {
    count: elements.length,
    hidden: elements.filter((element) => !isVisible(element)).length,
    passedOver: isPlain && first ? matchesOf(used).length - elements.length : 0,
    perLocator: each.map((found) => found.length),
    samples: samplesOf(elements),
    nearMisses: first ? [] : samplesNear(JSON.stringify(target)),
    note,
    flaw: first && status === "ok" ? whyUnfit(first, type) : undefined,
  };
}

/** All at once, so that the page is indexed once. */
export function validate(probes: Probe[]): Partial<Finding>[] {
  return probes.map((probe) => {
    try {
      return examine(probe);
    } catch (error) {
      if (error instanceof BadLocator) return { flaw: error.message };
      throw error;
    }
  });
}

/** Go gives this srcdoc to each frame whose content is elsewhere, so that it asks for none. */
const STAND_IN = "rote: not in the markup";

export const isStandIn = (): boolean => document.firstChild instanceof Comment && document.firstChild.data === STAND_IN;
