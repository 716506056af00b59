// ARIA roles, as Chrome's accessibility tree gives them. docs/accuracy.md lists where they differ.
import { closest, parentOf } from "./dom";
import { remembered } from "./memo";

export const words = (list: string): Set<string> => new Set(list.split(/\s+/));

/** The kinds of link in digital publishing. */
export const DOC_LINKS = "doc-backlink doc-biblioref doc-glossref doc-noteref";

const ROLES = words(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed figure form generic
  grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
  menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio radiogroup region row
  rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch
  tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem ${DOC_LINKS}`);

const SYNONYMS = new Map([
  ["image", "img"],
  ["presentation", "none"],
  ["directory", "list"],
]);

/** The roles of things that a person operates. */
const CONTROLS = words(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem ${DOC_LINKS}`);

export const pairs = (list: string): Map<string, string> =>
  new Map(list.split(/\s+/).map((pair) => pair.split(":") as [string, string]));

const BY_TAG = pairs(`article:article aside:complementary blockquote:blockquote button:button caption:caption code:code
  datalist:listbox dd:definition del:deletion details:group dfn:term dialog:dialog dt:term em:emphasis fieldset:group
  figure:figure form:form h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator ins:insertion
  li:listitem main:main mark:mark math:math menu:list meter:meter nav:navigation ol:list optgroup:group option:option
  output:status p:paragraph progress:progressbar search:search strong:strong sub:subscript
  sup:superscript table:table tbody:rowgroup textarea:textbox tfoot:rowgroup thead:rowgroup time:time tr:row ul:list`);

const BY_INPUT_TYPE = pairs(`button:button checkbox:checkbox file:button hidden:none image:button number:spinbutton
  radio:radio range:slider reset:button search:searchbox submit:button`);

const NAMED = "[aria-label],[aria-labelledby],[title]";

export function canonicalRole(role: string): string {
  return SYNONYMS.get(role) ?? role;
}

export const isCustom = (element: Element): boolean => element.localName.includes("-");

export function isEditingHost(element: Element): boolean {
  return (
    element instanceof HTMLElement && element.isContentEditable && !(element.parentElement?.isContentEditable ?? false)
  );
}

function nativeRole(element: Element): string {
  if (element instanceof HTMLInputElement) {
    const role = BY_INPUT_TYPE.get(element.type) ?? "textbox";
    const suggests = element.list && element.type !== "color" && ["textbox", "searchbox", "spinbutton"].includes(role);
    return suggests ? "combobox" : role;
  }
  if (element instanceof HTMLSelectElement) {
    return element.size > 1 || (element.multiple && element.size !== 1) ? "listbox" : "combobox";
  }
  const inside = (selector: string): boolean => closest(parentOf(element), (outer) => outer.matches(selector)) !== null;
  switch (element.localName) {
    case "a":
    case "area":
      return element.matches("[*|href],[onclick],[onmousedown],[onmouseup]") ? "link" : "generic";
    case "summary":
      return element.parentElement?.localName === "details" ? "button" : "generic";
    case "img":
      return element.getAttribute("alt") === "" && !element.matches("[title],[aria-label]") ? "none" : "img";
    case "svg":
      return "img";
    case "header":
      return inside("article,aside,main,nav,section") ? "generic" : "banner";
    case "footer":
      return inside("article,aside,main,nav,section") ? "generic" : "contentinfo";
    case "section":
      return element.matches(NAMED) ? "region" : "generic";
    case "td":
      return element.closest("table")?.matches("[role=grid],[role=treegrid]") ? "gridcell" : "cell";
    case "th": {
      const scope = element.getAttribute("scope") ?? "";
      const besideData = !element.closest("thead") && element.parentElement?.querySelector(":scope > td:not(:empty)");
      return scope.startsWith("row") || (!scope.startsWith("col") && besideData) ? "rowheader" : "columnheader";
    }
    default:
      return BY_TAG.get(element.localName) ?? "generic";
  }
}

/**
 * Whether a role that the page gives is in force. Chrome also drops an option or a tree item that is outside its
 * container. Those are kept, because a person can still choose them.
 */
function holds(role: string, element: Element): boolean {
  if (role === "region" || role === "form") return element.matches(NAMED) || element.localName === role;
  if (role !== "listitem") return true;
  // A custom element may be a list through its ElementInternals, which no other script can read.
  const mayBeList = (outer: Element): boolean => isCustom(outer) || ["list", "group"].includes(roleOf(outer));
  const container = closest(
    parentOf(element),
    (outer) => mayBeList(outer) || !["generic", "none"].includes(roleOf(outer)),
  );
  return container !== null && mayBeList(container);
}

export const roleOf = remembered((element: Element): string => {
  const given = element.getAttribute("role");
  const role = given
    ?.toLowerCase()
    .split(/\s+/)
    .map(canonicalRole)
    .find((word) => ROLES.has(word) && holds(word, element));
  if (!role) return nativeRole(element);
  if (role !== "none") return role;
  // What can take the focus keeps its role, whatever the page says.
  const native = nativeRole(element);
  return CONTROLS.has(native) || element.matches("[tabindex],[aria-label],[aria-labelledby]") ? native : role;
});

/** An editable region is a control, though it has no role unless the page gives it one. */
export function isControl(element: Element): boolean {
  const role = roleOf(element);
  return (
    CONTROLS.has(role) || (role === "generic" && element.hasAttribute("contenteditable") && isEditingHost(element))
  );
}
