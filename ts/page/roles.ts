// ARIA roles, as Chrome's accessibility tree gives them.
import { closest, parentOf } from "./dom";
import { remembered } from "./memo";

export const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const ROLES = words(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed figure form generic
  grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
  menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio radiogroup region row
  rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch
  tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`);

const SYNONYMS = new Map([
  ["image", "img"],
  ["presentation", "none"],
  ["directory", "list"],
]);

/** The roles of things that a person operates. */
const CONTROLS = words(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem`);

const pairs = (list: string): Map<string, string> =>
  new Map(list.split(/\s+/).map((pair) => pair.split(":") as [string, string]));

const BY_TAG = pairs(`article:article aside:complementary blockquote:blockquote button:button caption:caption code:code
  datalist:listbox dd:definition del:deletion details:group dfn:term dialog:dialog dt:term em:emphasis fieldset:group
  figure:figure form:form h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator ins:insertion
  li:listitem main:main mark:mark math:math menu:list meter:meter nav:navigation ol:list optgroup:group option:option
  output:status p:paragraph progress:progressbar search:search strong:strong sub:subscript summary:button
  sup:superscript table:table tbody:rowgroup textarea:textbox tfoot:rowgroup thead:rowgroup time:time tr:row ul:list`);

const BY_INPUT_TYPE = pairs(`button:button checkbox:checkbox file:button hidden:none image:button number:spinbutton
  radio:radio range:slider reset:button search:searchbox submit:button`);

export function canonicalRole(role: string): string {
  return SYNONYMS.get(role) ?? role;
}

export function isEditingHost(element: Element): boolean {
  return (
    element instanceof HTMLElement && element.isContentEditable && !(element.parentElement?.isContentEditable ?? false)
  );
}

function nativeRole(element: Element): string {
  if (element instanceof HTMLInputElement) {
    const role = BY_INPUT_TYPE.get(element.type) ?? "textbox";
    return element.list && ["textbox", "searchbox", "spinbutton"].includes(role) ? "combobox" : role;
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  const inside = (selector: string): boolean => closest(parentOf(element), (outer) => outer.matches(selector)) !== null;
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "generic";
    case "img":
      return element.getAttribute("alt") === "" && !element.matches("[title],[aria-label]") ? "none" : "img";
    case "svg":
      return "img";
    case "header":
      return inside("article,aside,main,nav,section") ? "generic" : "banner";
    case "footer":
      return inside("article,aside,main,nav,section") ? "generic" : "contentinfo";
    case "section":
      return element.matches("[aria-label],[aria-labelledby],[title]") ? "region" : "generic";
    case "td":
      return element.closest("table")?.matches("[role=grid],[role=treegrid]") ? "gridcell" : "cell";
    case "th": {
      const scope = element.getAttribute("scope") ?? "";
      const besideData = !element.closest("thead") && element.parentElement?.querySelector(":scope > td:not(:empty)");
      return scope.startsWith("row") || (!scope.startsWith("col") && besideData) ? "rowheader" : "columnheader";
    }
    default:
      return BY_TAG.get(element.localName) ?? (isEditingHost(element) ? "textbox" : "generic");
  }
}

export const roleOf = remembered((element: Element): string => {
  const given = element.getAttribute("role");
  const role = given
    ?.toLowerCase()
    .split(/\s+/)
    .map(canonicalRole)
    .find((word) => ROLES.has(word));
  if (!role) return nativeRole(element);
  if (role !== "none") return role;
  // What can take the focus keeps its role, whatever the page says.
  const native = nativeRole(element);
  return CONTROLS.has(native) || element.matches("[tabindex],[aria-label],[aria-labelledby]") ? native : role;
});

export function isControl(element: Element): boolean {
  return CONTROLS.has(roleOf(element));
}
