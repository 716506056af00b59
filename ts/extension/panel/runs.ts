// The runs: those that are going on or have ended while the panel was open, and the earlier ones.
import { $, count, listOf, make, sentence, setText } from "../dom";
import type { Tone } from "../words";
import { frontTab, type Run, rote } from "./api";
import { addressOf, Controls, row } from "./controls";
import { questionView } from "./question";
import { rowsView } from "./rows";

/** pid names the run's process, if that is linked. */
export type OwnedRun = Run & { pid?: number };

const STATUSES: Record<Run["status"], [Tone, string]> = {
  running: ["quiet", "Running"],
  waiting_user: ["warm", "Needs you"],
  done: ["good", "Done"],
  failed: ["bad", "Failed"],
  stopped: ["quiet", "Stopped"],
};

const WINDING_UP = "Waiting for the row that is being sent. Stopping now leaves it unknown.";

/** The runs that stay on top after their end: those started here until they are dismissed, others until the next run. */
const followed = new Map<string, Run | undefined>();
const started = new Set<string>();

export function followRun(runId: string): void {
  followed.set(runId, undefined);
  started.add(runId);
  scrollTo(0, 0);
}

const isLive = ({ status }: Run): boolean => status === "running" || status === "waiting_user";
const endedRows = ({ counts }: Run): number => counts.done + counts.failed + counts.skipped + counts.unknown;

function summaryOf(run: Run): string {
  const { row, step, totalRows, counts, repairs, rowsWithWarnings } = run;
  const parts: string[] = [];
  const figure = (number: number) => number.toLocaleString("en");
  if (isLive(run) && totalRows > 1) parts.push(`Row ${figure(row || 1)} of ${figure(totalRows)}`);
  if (isLive(run)) parts.push(step > 0 ? `${totalRows > 1 ? "step" : "Step"} ${step}` : "opening the page");
  for (const [status, rows] of Object.entries(counts)) {
    if (rows > 0 && (totalRows > 1 || status !== "done")) parts.push(`${figure(rows)} ${status}`);
  }
  if (!isLive(run) && endedRows(run) < totalRows) parts.push(`${figure(totalRows - endedRows(run))} not run`);
  if (rowsWithWarnings) parts.push(`${figure(rowsWithWarnings)} with warnings`);
  if (repairs) parts.push(count(repairs, "repair"));
  if (!isLive(run)) parts.push(new Date(run.startedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
  return parts.join(" · ");
}

async function saveResults(runId: string, name: string): Promise<void> {
  const href = addressOf(await rote("results", { runId }), "application/octet-stream");
  make("a", { href, download: `${name} results.xlsx` }).click();
}

function runView(latest: OwnedRun) {
  const { runId, macro } = latest;
  let isWindingUp = false;
  const name = macro || "An agent's steps";
  const isFollowed = followed.has(runId);
  const controls = new Controls();
  const status = make("span", { className: "pill", role: "status" });
  const bar = make("progress", { ariaLabel: "Rows that have ended" });
  const summary = make("p");
  const failure = make("p", { className: "problem" });
  const asking = make("div", { ariaLive: "polite" });
  const showQuestion = listOf(asking, (run) => `${run.question} ${run.pid}`, questionView);
  const rows = rowsView(runId);
  const stop = controls.button("Stop run", "danger", async () => {
    // A row that waits for an answer would never end by itself.
    await rote("stop", { runId, gently: !isWindingUp && !latest.needsUser }, latest.pid);
    isWindingUp = true;
  });
  const goOn = (withFailed: boolean) => async () =>
    followRun(await rote("resume", { runId, failed: withFailed, tab: await frontTab() }));
  const resume = controls.button("Resume", "", goOn(false));
  resume.title = "Run the rows that are left, in this browser";
  const retry = controls.carefulButton(
    "Retry failed rows",
    "plain",
    () => `Run ${count(latest.counts.failed, "row")} again?`,
    goOn(true),
  );
  retry.title = "Run the failed rows again, and those that are left, in this browser";
  const save = controls.button("Save results", "plain", () => saveResults(runId, name));
  const notice = make("p", { className: "note" });
  const dismiss = controls.button("Dismiss", "plain", () => followed.delete(runId));
  const head = make("div", { className: "line" }, make("h3", {}, name), status);
  const foot = make("div", { className: "foot" }, rows.root, stop, dismiss);
  const root = make("li", { className: "card stack", ariaLabel: name, tabIndex: -1 }, head, bar, summary, failure);
  root.append(notice, asking, controls.problem, row(resume, retry, save), foot);
  let hasEnded = false;
  return {
    root,
    update(run: OwnedRun) {
      const [tone, words] = STATUSES[run.status];
      root.dataset.tone = tone;
      setText(status, run.dryRun ? `Dry run: ${words.toLowerCase()}` : words);
      latest = run;
      isWindingUp &&= isLive(run);
      setText(stop, isWindingUp ? "Stop now" : "Stop run");
      setText(notice, isWindingUp ? WINDING_UP : (run.notice ?? ""));
      resume.hidden = !run.canResume || !run.rowsLeft;
      retry.hidden = !run.canResume || run.counts.failed === 0;
      save.hidden = isLive(run) || run.totalRows < 2;
      Object.assign(bar, { max: run.totalRows, value: endedRows(run), hidden: run.totalRows < 2 || !isFollowed });
      setText(summary, summaryOf(run));
      setText(failure, run.error ? sentence(run.error.message) : "");
      showQuestion(run.needsUser ? [run] : []);
      stop.hidden = !isLive(run);
      dismiss.hidden = isLive(run) || !isFollowed;
      rows.update(run);
      if (isFollowed && !isLive(run) && !hasEnded && (run.totalRows === 1 || run.status !== "done")) rows.open();
      hasEnded = !isLive(run);
    },
  };
}

const showCurrent = listOf($("runs"), ({ runId }) => runId, runView);
const showEarlier = listOf($("earlier-runs"), ({ runId }) => runId, runView);

export function showRuns(runs: OwnedRun[]): void {
  // An agent runs steps as it makes any other call, and reads their outcome itself.
  const listed = runs.filter((run) => run.macro || run.needsUser);
  for (const [at, run] of listed.entries()) {
    if (run.macro && (isLive(run) || followed.has(run.runId))) followed.set(run.runId, run);
    if (at > 0 && !isLive(run) && !started.has(run.runId)) followed.delete(run.runId);
  }
  // Rote lists only the latest runs, and an outcome that has not been dismissed must not go with them.
  const older = [...followed.values()].flatMap((run) =>
    run && !isLive(run) && !listed.includes(run) ? { ...run, canResume: false } : [],
  );
  const isCurrent = (run: Run) => isLive(run) || followed.has(run.runId);
  showCurrent([...listed.filter(isCurrent), ...older]);
  showEarlier(listed.filter((run) => !isCurrent(run)));
  $("earlier").hidden = listed.every(isCurrent);
}
