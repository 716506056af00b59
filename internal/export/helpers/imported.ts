// Helpers for the steps that imports bring. An export gets a copy of each paragraph that it needs.
// biome-ignore-all lint/performance/useDomNodeTextContent: steps read the text that is shown
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { expect, type Frame, type Locator, type Page, test } from "@playwright/test";
import { visitedTabs, visitTab } from "./page";
import { asNumber, asText, type Vars } from "./values";

export function failWith(message: string): void {
  throw new Error(message);
}

export function itemOf(list: unknown, index: unknown): unknown {
  const item = (list as unknown[])[asNumber(index)];
  if (item === undefined) throw new Error(`The list has no item ${index}`);
  return item;
}

export function appended(list: unknown, item: unknown): unknown[] {
  return [...(list as unknown[]), item];
}

/** Moves the pointer to the middle of an element, or to a point from its top left corner. */
export async function pointAt(element: Locator, offset?: { x: number; y: number }): Promise<void> {
  await element.scrollIntoViewIfNeeded();
  const box = await element.boundingBox();
  if (!box) throw new Error(`${element} is hidden`);
  await element
    .page()
    .mouse.move(box.x + (offset?.x ?? box.width / 2), box.y + (offset?.y ?? box.height / 2), { steps: 5 });
}

export function submitFormOf(element: Locator): Promise<void> {
  return element.evaluate((field: HTMLInputElement) => {
    HTMLFormElement.prototype.requestSubmit.call(field.closest("form") ?? field.form);
  });
}

/** Leaves the caret of a field that has the focus where it is, and puts any other's at the end. */
export async function focusOn(field: Locator): Promise<void> {
  if (!(await field.evaluate((node) => node.matches(":focus")))) await field.press("ControlOrMeta+End");
}

/** Chooses the options that are named by their label, value, index or id, or by a pattern for the label. */
export async function chooseBy(select: Locator, by: string, choice: unknown, mode = "replace"): Promise<void> {
  const choices = choice instanceof RegExp ? [choice] : [choice].flat().map(asText);
  const list = () =>
    select.evaluate((node: HTMLSelectElement) =>
      [...node.options].map(({ label, value, index, id, selected }): Vars => ({ label, value, index, id, selected })),
    );
  const fits = (option: Vars, wanted: string | RegExp) =>
    wanted instanceof RegExp
      ? wanted.test(option.label)
      : by.split(" or ").some((key) => String(option[key]) === wanted);
  const find = async () => {
    const all = await list();
    return choices.map((wanted) => all.findIndex((option) => fits(option, wanted)));
  };
  await expect.poll(find, "the places of the options").not.toContain(-1);
  const found = await find();
  const kept = (await list()).filter((option) =>
    found.includes(option.index) ? mode !== "remove" : mode !== "replace" && option.selected,
  );
  await select.selectOption(kept.map(({ index }) => ({ index })));
}

/** Enters a value in the way that the field takes it. */
export async function enterInto(field: Locator, value: string, by = "label or value"): Promise<void> {
  const kind = await field.evaluate((node: HTMLInputElement) => (node.matches("select") ? "select" : node.type));
  if (kind === "select") await chooseBy(field, by, value);
  else if (kind === "file") await field.setInputFiles(value);
  else if (kind === "checkbox" || kind === "radio") await expect(field).toHaveJSProperty("value", value);
  else await field.fill(value);
}

/** Reads as WebDriver does: the property if there is one, and else the attribute. */
export function readLive(element: Locator, what = "text", timeout?: number): Promise<string | null> {
  const read = (node: HTMLInputElement, what: string) => {
    const cells = (row: HTMLTableRowElement) =>
      [...row.cells].map((cell) => `"${cell.innerText.replaceAll('"', '""')}"`);
    if (what === "csv" && node instanceof HTMLTableElement)
      return [...node.rows].map((row) => `${cells(row)}\n`).join("");
    if (what === "text") return node.matches("input, textarea") ? node.value : node.innerText.trim();
    const value = what === "style" ? node.style.cssText : Reflect.get(node, what === "readonly" ? "readOnly" : what);
    if (typeof value === "boolean") return value ? "true" : null;
    return typeof value === "string" || typeof value === "number" ? String(value) : node.getAttribute(what);
  };
  return element.evaluate(read, what, { timeout });
}

/** A checkbox's value may also be written as on or off. */
export async function liveFormsOf(element: Locator, name: string): Promise<string[]> {
  const state = await element.evaluate(
    (node: HTMLInputElement) => /checkbox|radio/.test(node.type) && (node.checked ? "on" : "off"),
  );
  const value = await readLive(element, name);
  const forms = name === "value" && state ? [state, value === "on" ? null : value] : [value];
  return forms.filter((form) => form !== null);
}

export function chosenIn(select: Locator): Promise<string[]> {
  return select.evaluate((node: HTMLSelectElement) => [...node.selectedOptions].map((option) => option.label));
}

/** Whether the matches are as many as a test such as ">= 2" says, and each has the attributes and properties. */
export function elementsFit(elements: Locator, quantity: string, traits: Vars = {}): Promise<boolean> {
  const check = (all: Element[], { quantity, attributes = {}, properties = {} }: Vars) => {
    const same = (wanted: unknown, had: Vars): boolean =>
      wanted instanceof Object
        ? !!had && Object.entries(wanted).every(([key, each]) => same(each, had[key]))
        : wanted === had;
    const over = all.length - Number(quantity.replace(/\D/g, ""));
    const hasAll = (node: Element) =>
      same(properties, node) && Object.entries(attributes).every(([name, value]) => node.getAttribute(name) === value);
    return (over === 0 || quantity.includes(over > 0 ? ">" : "<")) && all.every(hasAll);
  };
  return elements.evaluateAll(check, { quantity, ...traits });
}

/** A name for a tab that a variable can hold. */
export function handleOf(tab: Page): number {
  return visitedTabs.lastIndexOf(tab);
}

export async function findTab(
  page: Page,
  fits: (tab: Page, index: number) => boolean | Promise<boolean>,
): Promise<Page> {
  const open = () => page.context().pages();
  const find = async () => open()[(await Promise.all(open().map(fits))).indexOf(true)];
  await expect.poll(async () => !!(await find()), "there is such a tab").toBe(true);
  return visitTab((await find()) as Page);
}

export async function closeOtherTabs(page: Page): Promise<void> {
  for (const tab of page.context().pages()) if (tab !== page) await tab.close();
}

/** The tab or frame with a URL, or the frame with a number. */
export async function findDocument(page: Page, which: string): Promise<Frame> {
  const below = (frame: Frame): Frame[] => [frame, ...frame.childFrames().flatMap(below)];
  const everywhere = () =>
    page
      .context()
      .pages()
      .reverse()
      .flatMap((tab) => tab.frames());
  const alike = () => everywhere().filter((frame) => frame.url().split(/[?#]/)[0] === which.split(/[?#]/)[0]);
  const byURL = () => alike().find((frame) => frame.url() === which) ?? (alike().length === 1 ? alike()[0] : undefined);
  const find = () => (/^\d+$/.test(which) ? below(page.mainFrame())[Number(which)] : byURL());
  await expect.poll(() => !!find(), `there is a tab or frame ${which}`).toBe(true);
  visitTab((find() as Frame).page());
  return find() as Frame;
}

export async function scrollToPoint(box: Locator, point: string): Promise<void> {
  const [left, top] = point.split(",").map(asNumber);
  await box.evaluate((element, to) => (element.matches(":root") ? window : element).scrollTo(to), { left, top });
}

/** Takes offline, normal, or bytes a second down and up and a latency. It needs Chromium. */
export async function setNetwork(page: Page, how: string): Promise<void> {
  const [downloadThroughput = -1, uploadThroughput = -1, latency = 0] = how.includes(",")
    ? how.split(",").map(asNumber)
    : [];
  const session = await page.context().newCDPSession(page);
  await page.context().setOffline(how === "offline");
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", {
    offline: false,
    downloadThroughput,
    uploadThroughput,
    latency,
  });
}

export async function clearCookiesOf(page: Page, url: string): Promise<void> {
  for (const { name, domain, path } of await page.context().cookies(url))
    await page.context().clearCookies({ name, domain, path });
}

export function readRows(path: string): string[][] {
  const rows: string[][] = [[]];
  const content = readFileSync(path, "utf8")
    .replace(/^\uFEFF/, "")
    .trimEnd();
  for (const [, enclosed, plain = "", end] of `${content}\n`.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/g)) {
    rows.at(-1)?.push(enclosed?.replaceAll('""', '"') ?? plain);
    if (end !== ",") rows.push([]);
  }
  return rows.filter((row) => row.join() !== "");
}

/** Adds a line to a CSV file among the project's results. No cell can become a formula. */
export function saveRow(name: string, cells: unknown): void {
  const folder = test.info().project.outputDir;
  const line = [cells].flat().map(
    (cell) =>
      `"${asText(cell)
        .replace(/^(?=[=+@]|-\D)/, "'")
        .replaceAll('"', '""')}"`,
  );
  mkdirSync(folder, { recursive: true });
  appendFileSync(`${folder}/${name.replace(/[/\\:]/g, "_").replace(/(\.csv)?$/i, ".csv")}`, `${line.join()}\n`);
}
