// The state of the link, and the tabs that are being driven.
import { ask } from "../client";
import { $, listOf, make, setText, withCode } from "../dom";
import { type DrivenTab, LOCAL, type State, type Stopped } from "../protocol";
import { WORDS } from "../words";
import type { Presence } from "./api";
import { Controls } from "./controls";

let said = "";

export function showLink({ status, build, buildOnDisk, processes }: State): void {
  const [tone, headline, advice] = WORDS[status];
  $("link").dataset.tone = $("unlinked").dataset.tone = tone;
  const commands = new Set(processes.map(({ command }) => command));
  setText($("status"), status === "linked" ? `Connected to ${[...commands].join(", ")}` : "Not connected");
  $("unlinked").hidden = status === "linked";
  $("reload").hidden = status !== "otherBuild" && build === buildOnDisk;
  $("pair").hidden = !["off", "noToken", "wrongToken"].includes(status);
  if (said === status) return;
  said = status;
  setText($("headline"), headline);
  $("advice").replaceChildren(
    ...withCode(status === "off" ? `${advice} Switch on "AI access" in the options.` : advice),
  );
}

function drivenView({ id, command, isPanels }: DrivenTab) {
  const controls = new Controls();
  const title = controls.button("", "title", async () => {
    const tab = await chrome.tabs.update(id, { active: true });
    if (tab) await chrome.windows.update(tab.windowId, { focused: true });
  });
  const stop = controls.button("Stop", "danger", () => ask(LOCAL.stop, id));
  const who = make("small", {}, isPanels ? "Rote is driving" : `${command} is driving`);
  return {
    root: make("li", { className: "card line" }, make("div", {}, who, title, controls.problem), stop),
    update(tab: DrivenTab) {
      setText(title, tab.title || tab.url);
      title.title = `Show this tab: ${tab.url}`;
      stop.ariaLabel = `Stop driving ${title.textContent}`;
    },
  };
}

function stoppedView({ port, command, pid }: Stopped) {
  const controls = new Controls();
  const words = make(
    "div",
    {},
    make("small", {}, `You stopped process ${pid}`),
    make("b", {}, `${command} is kept out`),
  );
  const allow = controls.button("Allow again", "plain", () => ask(LOCAL.allow, port));
  return { root: make("li", { className: "card line" }, words, allow) };
}

const showDriven = listOf($("driven"), (tab) => `${tab.id} ${tab.pid} ${tab.isPanels}`, drivenView);
const showStopped = listOf($("stopped"), ({ port }) => String(port), stoppedView);

export function showTabs({ driven, stopped }: State, presences: (Presence & { pid: number })[]): void {
  // The panel's own link also has the tab of a recording, and for a moment that of a run which has ended.
  const isRunning = (tab: DrivenTab) => presences.some(({ pid, runs }) => pid === tab.pid && runs?.length);
  showDriven(driven.filter((tab) => !tab.isPanels || isRunning(tab)));
  showStopped(stopped);
}

for (const id of ["options", "pair"]) $(id).addEventListener("click", () => chrome.runtime.openOptionsPage());
$("reload").addEventListener("click", () => chrome.runtime.reload());
