// Playwright Test's side of BenchmarkTests, which gives its settings as JSON in BENCH.
import { defineConfig } from "playwright/test";

interface Bench {
  baseURL: string;
  executablePath: string;
  args: string[];
  outputDir: string;
  workers: number;
  evidence: "all" | "failures";
}

const bench = JSON.parse(process.env.BENCH ?? "{}") as Bench;

export default defineConfig({
  fullyParallel: true,
  workers: bench.workers,
  outputDir: bench.outputDir,
  reporter: "dot",
  use: {
    baseURL: bench.baseURL,
    launchOptions: { executablePath: bench.executablePath, args: bench.args },
    screenshot: "only-on-failure",
    // A trace holds a timeline, pictures, the console and the network. Rote keeps no DOM snapshots, so neither does this.
    trace: bench.evidence === "all" ? { mode: "on", screenshots: true, snapshots: false, sources: false } : "off",
  },
});
