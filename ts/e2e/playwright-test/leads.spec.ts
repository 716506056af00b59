// The same tests as BenchmarkTests gives Rote.
import { expect, test } from "playwright/test";

for (let n = 1; n <= Number(process.env.BENCH_TESTS); n++) {
  test(`Lead ${n}`, async ({ page }) => {
    await page.goto("/");
    for (const field of ["name", "email", "company", "phone"])
      await page.getByLabel(`The ${field}`).fill(`${field} of row ${n}`);
    await page.getByRole("combobox").selectOption("Team");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.locator("body")).toContainText("Saved");
  });
}
