// Follows every link of Rote's pages, as a stranger, as the machine's user and as an admin, and prints what it finds.
// Each page that has anything new in it is opened in a browser: for axe-core in light and dark, for breaches of the
// content security policy, and for a width that a phone lacks.
// Arguments: the server, the owner's link, an admin's email and password, a folder for screenshots or "", the browser,
// then the browser's arguments.
import { readFileSync } from "node:fs";
import type Axe from "axe-core";
import { chromium, type Page } from "playwright-core";

declare const axe: typeof Axe;
declare const document: {
  documentElement: { scrollWidth: number; clientWidth: number };
  body: { insertAdjacentHTML(where: string, html: string): void };
  querySelectorAll(selector: string): Iterable<{ open: boolean; hidden: boolean }>;
};

const [server = "", ownerLink = "", email = "", password = "", shots = "", executablePath = "", ...args] =
  process.argv.slice(2);
const wide = { width: 1440, height: 900 };
const narrow = { width: 390, height: 800 };
const axeSource = readFileSync(require.resolve("axe-core/axe.min.js"), "utf8");

/** Holds each route, and each kind of element that has been checked on it. */
const known = new Set<string>();
let pictured = 0;

const routeOf = (url: URL) => url.pathname.replace(/\b[a-z]+_[\w-]+|[\da-f-]{36}|\b\d+\b/g, "ID");
const problem = (where: string, what: string) => console.log(`PROBLEM ${where}: ${what}`);

/** Tells by its tags and classes whether a page could have a finding that those before it had not. */
function isNovel(url: URL, html: string): boolean {
  const before = known.size;
  known.add(routeOf(url));
  for (const [, tag, attributes] of html.matchAll(/<(\w+)([^>]*)>/g)) {
    known.add(`${tag} ${/ class="([^"]*)"/.exec(attributes ?? "")?.[1]}`);
  }
  return known.size > before;
}

async function audit(page: Page, where: string, options: Axe.RunOptions) {
  const { violations } = await page.evaluate((given) => axe.run({ ...given, resultTypes: ["violations"] }), options);
  for (const { id, impact, nodes } of violations) {
    const line = `${id} (${impact}) at ${nodes[0]?.target}: ${nodes[0]?.failureSummary}`;
    if (impact === "serious" || impact === "critical") problem(where, line);
    else console.log(`minor ${where}: ${line}`);
  }
}

async function photograph(page: Page, url: URL) {
  const name = `${shots}/${String(++pictured).padStart(2, "0")}${routeOf(url).replaceAll("/", "-")}`;
  for (const [size, viewport] of Object.entries({ narrow, wide })) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${name}-${size}-${colorScheme}.png`, fullPage: true, caret: "initial" });
    }
  }
}

/** Faults of each kind that is looked for. A page with them shows that the checks can fail. */
const decoy = `<button></button><font color="#333">dim in the dark</font><i style="color:red"></i><hr width="900">`;

async function examine(page: Page, url: URL, planted = "") {
  const where = url.pathname + url.search;
  await page.setViewportSize(wide);
  await page.emulateMedia({ colorScheme: "light" });
  await page.goto(url.href);
  for (const editor of await page.locator(".editor .verdict").all()) await editor.locator("p").first().waitFor();
  if (planted) await page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), planted);
  else if (shots) await photograph(page, url);
  await page.evaluate(() => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
    for (const panel of document.querySelectorAll("[role=tabpanel]")) panel.hidden = false;
  });
  await page.evaluate(axeSource);
  await audit(page, where, {});
  // Only colours differ in the dark.
  await page.emulateMedia({ colorScheme: "dark" });
  await audit(page, `${where}, dark`, { runOnly: ["color-contrast", "link-in-text-block"] });
  await page.setViewportSize(narrow);
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  if (excess > 0) problem(where, `it is ${excess} px too wide for a phone`);
  console.log(`checked ${routeOf(url)}${url.search}`);
}

/** A link that sets several parameters is followed only if one of them is new to its path, or filters would multiply. */
async function crawl(page: Page, ...starts: string[]) {
  const queue = starts.map((start) => ({ url: new URL(start, server), from: "the start" }));
  const followed = new Set(starts);
  for (const { url, from } of queue) {
    const response = await page.request.get(url.href);
    if (!response.ok()) problem(url.pathname + url.search, `status ${response.status()}, linked from ${from}`);
    if (!response.headers()["content-type"]?.startsWith("text/html")) continue;
    const html = await response.text();
    if (isNovel(url, html)) await examine(page, url);
    for (const [, href = ""] of html.matchAll(/<a [^>]*href="(\/[^"#]*)/g)) {
      const next = new URL(href.replaceAll("&amp;", "&"), server);
      const parts = [next.pathname, ...[...next.searchParams].map((pair) => `${next.pathname}?${pair}`)];
      if (parts.some((part) => !followed.has(part))) queue.push({ url: next, from: url.pathname });
      for (const part of parts) followed.add(part);
    }
  }
  console.log(`followed ${queue.length} links`);
}

async function main(): Promise<void> {
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  page.on("pageerror", (error) => problem(page.url(), error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) problem(new URL(page.url()).pathname, message.text());
  });
  await crawl(page, "/login");
  await examine(page, new URL("/no-such-page", server));
  await examine(page, new URL("/decoy", server), decoy);

  await page.goto(ownerLink);
  await page.locator(".who").waitFor();
  await crawl(page, "/");

  await page.context().clearCookies();
  await page.goto(`${server}/login`);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.locator(".who").waitFor();
  await crawl(page, "/");
  await browser.close();
}

main().catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
