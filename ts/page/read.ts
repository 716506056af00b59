// Reading values out of the page.
import { childElements, isVisible, styleOf } from "./dom";
import { liveForms } from "./live";
import { roleOf } from "./roles";
import { brief, controlFor, isCheckable, isChecked, isDisabled, isEditable, isSecret, isTextField } from "./state";
import { lineOf, shorten, tidy, wordingOf } from "./text";
import type { Answer } from "./types";
import { valueOfField } from "./typing";

const MAX_TABLE_CELLS = 1_000_000;
const AROUND = 40;

const hasValue = (element: Element): boolean => isEditable(element) || element instanceof HTMLSelectElement;

export function textOf(element: Element): string {
  if (isTextField(element)) return isSecret(element) ? "" : element.value;
  const keepsLines = styleOf(element).whiteSpaceCollapse !== "collapse";
  return keepsLines ? wordingOf(element).shown.trim() : lineOf(element).shown;
}

export function read(element: Element, attr: string): Answer {
  const ok = (value: string): Answer => ({ status: "ok", value });
  if (attr === "text") return ok(textOf(element));
  if (attr === "html") return ok(element.innerHTML);
  if (attr === "value") {
    const field = "value" in element ? element : controlFor(element, hasValue);
    if (field && isSecret(field))
      return { status: "invalid", seen: `${brief(field)} is a password field, which is never read` };
    if (field) return ok("value" in field ? String(field.value) : valueOfField(field));
  }
  const owner = attr === "href" ? (element.closest("[href]") ?? element) : element;
  const value = owner.getAttribute(attr);
  if (value === null) return { status: "missing", seen: `${brief(element)} has no attribute ${JSON.stringify(attr)}` };
  return ok(attr === "href" || attr === "src" ? (URL.parse(value, owner.baseURI)?.href ?? value) : value);
}

/** An element that lacks the attribute gives an empty entry, so that lists read side by side stay in step. */
export function readAll(elements: Element[], attr: string): Answer {
  const answers = elements.map((element) => read(element, attr));
  return (
    answers.find(({ status }) => status === "invalid") ?? {
      status: "ok",
      value: answers.map(({ value }) => value ?? ""),
    }
  );
}

/** Some text that an element holds, with a few words on each side. */
export function wordsAround(element: Element, text: string): string {
  const { shown, written } = lineOf(element);
  const line = shown.includes(text) ? shown : written;
  const at = line.indexOf(text);
  const from = Math.max(line.lastIndexOf(" ", Math.max(0, at - AROUND)) + 1, at - 4 * AROUND);
  return (from > 0 ? "…" : "") + shorten(line.slice(from, from + 1000).toWellFormed(), 300);
}

/** An attribute as it is written and, for an address, as the browser reads it. */
function formsOf(element: Element, attr: string): string[] {
  const value = element.getAttribute(attr);
  if (value === null || (attr.toLowerCase() === "value" && isSecret(element))) return [];
  return attr === "href" || attr === "src" ? [value, URL.parse(value, element.baseURI)?.href ?? value] : [value];
}

/** What an assertion can ask about. */
export function stateOf(element: Element, attr?: string, live?: boolean): Answer {
  const field = controlFor(element, hasValue) ?? element;
  const toggle = controlFor(element, isCheckable);
  const text = textOf(element);
  const labels = field instanceof HTMLSelectElement ? [...field.selectedOptions].map(({ label }) => tidy(label)) : [];
  return {
    status: "ok",
    value: {
      element: brief(element),
      texts: [tidy(text), isTextField(element) ? tidy(text) : lineOf(element).written],
      values: [valueOfField(field), ...labels],
      secret: isSecret(field),
      checked: toggle && isChecked(toggle),
      disabled: isDisabled(element),
      readOnly: field.matches("[readonly],[aria-readonly=true]"),
      selected: field instanceof HTMLSelectElement ? labels : undefined,
      attr: attr ? (live ? liveForms : formsOf)(element, attr) : undefined,
    },
  };
}

const isTable = (element: Element): boolean =>
  element.localName === "table" || ["table", "grid", "treegrid"].includes(roleOf(element));
const isRow = (element: Element): boolean => element.localName === "tr" || roleOf(element) === "row";
const isCell = (element: Element): boolean =>
  element.matches("td,th") || ["cell", "gridcell", "columnheader", "rowheader"].includes(roleOf(element));

/** The nearest descendants that pass the test, leaving out those of a nested table. */
function partsOf(element: Element, test: (element: Element) => boolean): Element[] {
  return childElements(element).flatMap((child) =>
    test(child) ? [child] : isTable(child) ? [] : partsOf(child, test),
  );
}

function cellText(cell: Element): string {
  const field = lineOf(cell).shown ? null : controlFor(cell, isTextField);
  return field ? textOf(field) : lineOf(cell).shown;
}

/** Lays the cells out as they are drawn, a spanning one in every place that it covers. */
function layOut(rows: Element[]): Element[][] | undefined {
  const grid: Element[][] = rows.map(() => []);
  let cells = 0;
  for (const [y, row] of rows.entries()) {
    let x = 0;
    for (const cell of partsOf(row, isCell).filter((part) => styleOf(part).display !== "none")) {
      const span = (name: string): number =>
        Number.parseInt(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`) ?? "1", 10);
      const width = Math.min(Math.max(span("colspan") || 1, 1), 1000);
      const height = span("rowspan") === 0 ? rows.length : Math.max(span("rowspan") || 1, 1);
      while (grid[y]?.[x]) x++;
      for (let down = y; down < y + height && rows[down]?.parentNode === row.parentNode; down++) {
        cells += width;
        if (cells > MAX_TABLE_CELLS) return undefined;
        const line = grid[down] ?? [];
        for (let across = x; across < x + width; across++) line[across] = cell;
      }
      x += width;
    }
  }
  return grid;
}

export function readTable(element: Element): Answer {
  const table = controlFor(element, isTable);
  if (!table)
    return { status: "invalid", seen: `${brief(element)} is not a table or grid, and does not hold exactly one` };
  const rows = partsOf(table, isRow).filter(isVisible);
  const grid = layOut(rows);
  if (!grid) return { status: "invalid", seen: `${brief(table)} has more than ${MAX_TABLE_CELLS} cells` };
  const hasHead = rows.some((row) => row.parentElement?.localName === "thead");
  const isHeading = (line: Element[], y: number): boolean =>
    hasHead
      ? rows[y]?.parentElement?.localName === "thead"
      : line.every((cell) => roleOf(cell) === "columnheader" || !cellText(cell)) && line.some(cellText);
  const firstBody = grid.findIndex((line, y) => !isHeading(line, y));
  const head = grid.slice(0, firstBody < 0 ? grid.length : firstBody);
  const width = grid.reduce((most, line) => Math.max(most, line.length), 0);

  const columns = new Set<string>();
  for (let x = 0; x < width; x++) {
    // A title across the whole table names no column.
    const levels = head.filter((line) => head.length === 1 || new Set(line).size > 1);
    const above = new Set(levels.flatMap((line) => line[x] ?? []));
    const name = [...above].map(cellText).filter(Boolean).join(" ") || `Column ${x + 1}`;
    let unique = name;
    for (let n = 2; columns.has(unique); n++) unique = `${name} ${n}`;
    columns.add(unique);
  }
  const body = grid.slice(head.length).filter((line) => line.length);
  const entries = (line: Element[]) => [...columns].map((name, x) => [name, line[x] ? cellText(line[x]) : ""]);
  return { status: "ok", value: body.map((line) => Object.fromEntries(entries(line))) };
}
