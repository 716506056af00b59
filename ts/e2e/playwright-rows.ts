// Keys rows into the benchmark's form with Playwright's own calls, and prints the milliseconds that took.
// Arguments: the form's URL, the number of rows, the browser, then the browser's arguments.
import { chromium } from "playwright-core";

async function main(url: string, rows: number, executablePath: string, args: string[]): Promise<void> {
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  await page.goto(url);
  const began = performance.now();
  for (let row = 1; row <= rows; row++) {
    await page.goto(url);
    for (const field of ["name", "email", "company", "phone"])
      await page.locator(`#${field}`).fill(`${field} of row ${row}`);
    await page.locator("#plan").selectOption("Team");
    await page.locator("#save").click();
    await page.getByText("Saved").waitFor();
  }
  console.log(performance.now() - began);
  await browser.close();
}

const [url = "", rows, browser = "", ...args] = process.argv.slice(2);
main(url, Number(rows), browser, args).catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
