// Helpers for what happens in a page. An export gets a copy of each paragraph that it needs.
// biome-ignore-all lint/performance/useDomNodeTextContent: steps read the text that is shown
import { type Dialog, expect, type Frame, type Locator, type Page, test } from "@playwright/test";
import { asNumber, asText, exactly, type Vars, withoutSecrets } from "./values";

export type Root = Page | Frame | Locator | ReturnType<Page["frameLocator"]>;

export type Role = Parameters<Page["getByRole"]>[0];

/** A field by its whole label, which may end in * or a colon, and may stand around a select element. */
export function byLabel(root: Root, label: string): Locator {
  const name = new RegExp(`^[\\s*]*${exactly(label.replace(/[\s*:]+$/, ""))}[\\s*:]*$`);
  return root.getByLabel(name).or(root.getByRole("combobox", { name }));
}

export function byTestId(root: Root, id: string): Locator {
  const names = ["testid", "test-id", "test", "cy", "qa"];
  return root.locator(names.map((name) => `[data-${name}=${JSON.stringify(id)}]`).join(", "));
}

export function byRoleOrText(root: Root, role: Role, name: string): Locator {
  const worded = root.getByRole(role).filter({ hasText: new RegExp(`^\\s*${exactly(name)}\\s*$`) });
  return root.getByRole(role, { name, exact: true }).or(worded);
}

/** An element by its accessible name, whatever its role. */
export function byName(root: Root, name: string): Locator {
  const roles = "button link checkbox radio tab menuitem option heading img switch treeitem textbox searchbox combobox";
  const named = roles.split(" ").map((role) => root.getByRole(role as Role, { name, exact: true }));
  return named.reduce((all, each) => all.or(each), root.getByLabel(name, { exact: true }));
}

export async function appears(element: Locator, timeout = 1000): Promise<boolean> {
  try {
    await element.first().waitFor({ timeout });
    return true;
  } catch (error) {
    if ((error as Error).name !== "TimeoutError") throw error;
    return false;
  }
}

/** A cleanup that fails makes the test fail, and the next one still runs. */
export async function cleanUp(title: string, steps: () => Promise<void>): Promise<void> {
  await test
    .step(`Cleanup: ${title}`, steps)
    .catch((error) => expect.soft(error, `the error of "${title}"`).toBeUndefined());
}

/** Fails a move through the history that would send a form a second time. */
export async function withoutResending(page: Page, move: () => Promise<unknown>): Promise<void> {
  const everything = () => true;
  await page.route(everything, (route) =>
    route.request().isNavigationRequest() && route.request().method() !== "GET" ? route.abort() : route.fallback(),
  );
  await move().finally(() => page.unroute(everything));
}

export async function appendTo(field: Locator, more: string): Promise<void> {
  await field.press("ControlOrMeta+End");
  await field.pressSequentially(more);
}

/** Chooses by text or value in a select element, or by text in an ARIA combobox or listbox. */
export async function chooseIn(chooser: Locator, choice: unknown): Promise<void> {
  const names = [choice].flat().map(asText);
  if (await chooser.evaluate((element) => element instanceof HTMLSelectElement)) {
    await chooser.selectOption(names);
    return;
  }
  for (const name of names) {
    const option = chooser.page().getByRole("option", { name, exact: true });
    if (!(await option.isVisible())) await chooser.click();
    await option.click();
  }
}

/** Gives files to a file input, or to a button that opens a file chooser. */
export async function uploadTo(page: Page, element: Locator, paths: string | string[]): Promise<void> {
  if (await element.evaluate((input) => input.matches("input[type=file]"))) return element.setInputFiles(paths);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), element.click()]);
  await chooser.setFiles(paths);
}

export async function downloadBy(page: Page, link: Locator, name?: string): Promise<void> {
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  await test.info().attach(name ?? download.suggestedFilename(), { path: await download.path() });
}

export async function attachScreenshot(page: Page, name: string): Promise<void> {
  await test.info().attach(name, { body: await page.screenshot(), contentType: "image/png" });
}

export async function copyText(page: Page, words: string): Promise<void> {
  await page.context().grantPermissions(["clipboard-write"]);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), words);
}

/** Scrolls to the top, to the bottom, or down by a number of pixels. */
export async function scrollDown(box: Locator, how: string): Promise<void> {
  const top = { top: -1e9, bottom: 1e9 }[how.trim().toLowerCase()] ?? asNumber(how);
  await box.evaluate((element, top) => (element.matches(":root") ? window : element).scrollBy({ top }), top);
}

/** An element's text on one line, its value, its html or an attribute. */
export function readFrom(element: Locator, what = "text", timeout?: number): Promise<string> {
  const read = (node: HTMLInputElement, what: string) => {
    if (what === "html") return node.innerHTML;
    if (what === "value" || (what === "text" && node.matches("input, textarea"))) return node.value;
    if (what === "text") return node.innerText.replace(/\s+/g, " ").trim();
    const value = (what === "href" ? (node.closest("[href]") ?? node) : node).getAttribute(what);
    if (value === null) throw new Error(`The element has no attribute ${what}`);
    return what === "href" || what === "src" ? new URL(value, node.baseURI).href : value;
  };
  return element.evaluate(read, what, { timeout });
}

export async function readAllFrom(elements: Locator, what?: string): Promise<string[]> {
  await elements.first().waitFor();
  return Promise.all((await elements.all()).map((element) => readFrom(element, what)));
}

/** One object for each row below the header. */
export function readTable(table: Locator): Promise<Record<string, string>[]> {
  return table.evaluate((element) => {
    if (element.querySelector("[colspan], [rowspan]")) throw new Error("A table with merged cells cannot be read");
    const rows = [...element.querySelectorAll("tr, [role=row]")].filter((row) => row.checkVisibility());
    const cells = (row: Element) => [...row.children].map((cell) => (cell as HTMLElement).innerText.trim());
    const hasHead =
      rows[0]?.closest("thead") || rows[0]?.querySelector(":scope > :is(th, [role=columnheader]):last-child");
    const names = hasHead ? cells(rows.shift() as Element) : [];
    return rows.map((row) => Object.fromEntries(cells(row).map((cell, at) => [names[at] || `Column ${at + 1}`, cell])));
  });
}

/** What a field holds and, for a select element, the texts of the chosen options. */
export function valuesOf(field: Locator): Promise<string[]> {
  return field.evaluate((node: HTMLSelectElement) => [
    node.value ?? node.innerText.trim(),
    ...[...(node.selectedOptions ?? [])].map((option) => option.label),
  ]);
}

/** An attribute as it is written and, for an address, as a whole URL. */
export function formsOf(element: Locator, name: string): Promise<string[]> {
  return element.evaluate((node, name) => {
    const value = node.getAttribute(name);
    if (value === null) return [];
    return name === "href" || name === "src" ? [value, new URL(value, node.baseURI).href] : [value];
  }, name);
}

/** Runs the body of an async function in the page. */
export async function runScript(where: Page | Frame, code: string, vars: Vars): Promise<unknown> {
  return (await where.evaluate(`(async (vars) => {\n${code}\n})(${JSON.stringify(withoutSecrets(vars))})`)) ?? null;
}

export async function isTrueIn(where: Page | Frame, expression: string, vars: Vars): Promise<boolean> {
  return (await runScript(where, `return !!(await (\n${expression}\n));`, vars)) === true;
}

export async function frameIn(iframe: Locator): Promise<Frame> {
  const frame = await (await iframe.elementHandle())?.contentFrame();
  if (!frame) throw new Error(`${iframe} is not a frame`);
  return frame;
}

export const plannedAnswers = new WeakMap<object, ((dialog: Dialog) => Promise<void>)[]>();

/** Each answer is for one dialog, in the order in which they are given. One with another message is dismissed. */
export function onNextDialog(page: Page, answer: (dialog: Dialog) => Promise<void>, fits = (_: string) => true): void {
  const answers = plannedAnswers.get(page.context()) ?? [];
  if (!plannedAnswers.has(page.context())) {
    plannedAnswers.set(page.context(), answers);
    page.context().on("dialog", (dialog) => answers.shift()?.(dialog) ?? dialog.dismiss());
  }
  answers.push(async (dialog) => {
    const isExpected = fits(dialog.message().replace(/\s+/g, " ").trim());
    await (isExpected ? answer(dialog) : dialog.dismiss());
    expect(isExpected, `the dialog was to say something else than: ${dialog.message()}`).toBe(true);
  });
}

export const visitedTabs: Page[] = [];

export function visitTab(page: Page): Page {
  visitedTabs.push(page);
  return page;
}

/** Waits for a tab that the page has opened, and that no step has been in. */
export async function nextPopup(page: Page): Promise<Page> {
  const unseen = () =>
    page
      .context()
      .pages()
      .filter((tab) => tab !== page && !visitedTabs.includes(tab));
  await expect.poll(() => unseen().length, "the number of new tabs").toBeGreaterThan(0);
  const popup = unseen().at(-1) as Page;
  await popup.waitForLoadState();
  return visitTab(popup);
}

export async function newTab(page: Page): Promise<Page> {
  return visitTab(await page.context().newPage());
}

/** Gives the tab that was in use before. */
export async function closeTab(page: Page): Promise<Page> {
  await page.close();
  return visitedTabs.filter((tab) => !tab.isClosed()).at(-1) ?? newTab(page);
}
