// The side panel. It keeps nothing: each round shows what Rote says now, whichever process a run belongs to.
import { watch } from "../client";
import { $ } from "../dom";
import type { Fault, State } from "../protocol";
import { type Presence, rote } from "./api";
import { Controls, refresh } from "./controls";
import { showLink, showTabs } from "./link";
import { showMacros } from "./macros";
import { showRecordings } from "./recording";
import { showRuns } from "./runs";

const ROUND_MS = 400;
/** The macros change seldom, and their list is the dearest to make. */
const MACROS_EVERY = 8;

const trouble = new Controls();
let state: State | undefined;
let round = 0;
let isStale = false;
let wake = (): void => {};

/** A process that has just ended, or hangs, must not hold up the others. */
async function presenceOf(pid: number): Promise<Presence & { pid: number }> {
  const late = new Promise<Presence>((resolve) => setTimeout(() => resolve(known.get(pid) ?? {}), 2 * ROUND_MS));
  const presence = await Promise.race([rote("presence", {}, pid).catch(() => ({})), late]);
  known.set(pid, presence);
  return { ...presence, pid };
}
const known = new Map<number, Presence>();

async function look(now: State, withMacros: boolean): Promise<void> {
  const pids = now.processes.filter(({ isPanels }) => isPanels).map(({ pid }) => pid);
  if (pids.length === 0) {
    $("work").hidden = true;
    return showTabs(now, []);
  }
  // The runs come first, so that the owner of each is known.
  const [runs, macros] = await Promise.all([rote("runs", {}), withMacros ? rote("macros", {}) : undefined]);
  const presences = await Promise.all(pids.map(presenceOf));
  showTabs(now, presences);
  showRuns(runs.map((run) => ({ ...run, pid: presences.find(({ runs }) => runs?.includes(run.runId))?.pid })));
  showRecordings(presences.flatMap(({ pid, recording }) => (recording ? [{ ...recording, pid }] : [])));
  if (macros) showMacros(macros);
  $("work").hidden = false;
}

async function follow(): Promise<never> {
  for (;;) {
    const withMacros = isStale || round++ % MACROS_EVERY === 0;
    isStale = false;
    try {
      if (state) await look(state, withMacros);
      trouble.complain();
    } catch (error) {
      round = 0;
      // The link's own state tells of a cut.
      const { code, message } = error as Fault;
      if (code !== "DISCONNECTED" && !trouble.problem.textContent?.includes(message.slice(1))) trouble.complain(error);
    }
    if (isStale) continue;
    await new Promise<void>((resolve) => {
      wake = resolve;
      setTimeout(resolve, ROUND_MS);
    });
  }
}

addEventListener("refresh", () => {
  isStale = true;
  wake();
});
// A key that is held down would answer one question after another.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
$("trouble").append(trouble.problem);
watch((latest) => {
  state = latest;
  showLink(latest);
  refresh();
});
void follow();
