// The options page: pairing, and the state of the link.
import { watch } from "./client";
import type { State, Status } from "./protocol";
import { loadSettings, saveSettings } from "./settings";

const $ = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const token = $<HTMLInputElement>("token");
const access = $<HTMLInputElement>("access");

/** The tone, the headline and what to do. Text between backticks is a command. */
const WORDS: Record<Status, [string, string, string]> = {
  off: ["quiet", "Off", "Rote cannot see or use this browser."],
  noToken: ["warm", "No token yet", "Run `rote extension` in a terminal, and paste what it prints below."],
  searching: [
    "warm",
    "Waiting for Rote",
    "No Rote is using this browser. Start `rote serve`, or have your agent run `rote mcp --extension`.",
  ],
  wrongToken: ["bad", "Wrong token", "Rote is running, and refused it. Paste the one that `rote extension` prints."],
  otherBuild: ["bad", "Out of step with Rote", "Rote needs another build. Run `rote extension`, then press Reload."],
  taken: ["bad", "Another browser has the link", "Switch it off in the other browser or profile to use this one."],
  linked: ["good", "Connected", "Rote can use your tabs, signed in as you."],
};

function element(tag: string, text: string, className = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function showProcesses({ processes, driven }: State): void {
  const rows = processes.map(({ pid, command }) => {
    const row = element("li", "");
    row.append(element("code", command), element("small", `process ${pid}`));
    const tabs = driven.filter((tab) => tab.pid === pid);
    row.append(...tabs.map(({ title, url }) => element("p", title || url, "tab")));
    if (tabs.length === 0) row.append(element("p", "Driving no tab"));
    return row;
  });
  $("processes").replaceChildren(...rows);
}

function show(state: State): void {
  const [tone, headline, advice] = WORDS[state.status];
  $("state").dataset.tone = tone;
  $("headline").textContent = headline;
  $("advice").replaceChildren(...advice.split("`").map((part, at) => (at % 2 ? element("code", part) : part)));
  $("reload").hidden = state.status !== "otherBuild" && state.build === state.buildOnDisk;
  $("build").textContent = state.build;
  $("home").textContent = state.home;
  showProcesses(state);
}

for (const type of ["input", "change"]) token.addEventListener(type, () => saveSettings({ token: token.value.trim() }));
access.addEventListener("change", () => saveSettings({ access: access.checked }));
$("reload").addEventListener("click", () => chrome.runtime.reload());

// What the user has entered while the settings were loading is newer than they are.
void loadSettings().then((settings) => {
  token.value ||= settings.token;
  access.checked ||= settings.access;
});
chrome.storage.local.onChanged.addListener((changes) => {
  if (changes.access) access.checked = changes.access.newValue === true;
  if (changes.token && document.activeElement !== token) token.value = String(changes.token.newValue ?? "");
});
watch(show);
