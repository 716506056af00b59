// The options page: pairing, and the state of the link.
import { watch } from "./client";
import { $, make, withCode } from "./dom";
import type { State } from "./protocol";
import { loadSettings, saveSettings } from "./settings";
import { WORDS } from "./words";

const token = $<HTMLInputElement>("token");
const access = $<HTMLInputElement>("access");

/** A process has a link for the side panel, and one more if it drives this browser itself. */
function showProcesses({ processes, driven }: State): void {
  const commands = new Map(processes.map(({ pid, command }) => [pid, command]));
  const rows = [...commands].map(([pid, command]) => {
    const row = make("li", {}, make("code", {}, command), make("small", {}, `process ${pid}`));
    const tabs = driven.filter((tab) => tab.pid === pid);
    row.append(...tabs.map(({ title, url }) => make("p", { className: "tab" }, title || url)));
    if (tabs.length === 0) row.append(make("p", {}, "Driving no tab"));
    return row;
  });
  $("processes").replaceChildren(...rows);
}

function show(state: State): void {
  const [tone, headline, advice] = WORDS[state.status];
  $("state").dataset.tone = tone;
  $("headline").textContent = headline;
  $("advice").replaceChildren(...withCode(advice));
  $("reload").hidden = state.status !== "otherBuild" && state.build === state.buildOnDisk;
  $("build").textContent = state.build;
  $("home").textContent = state.home;
  showProcesses(state);
}

for (const type of ["input", "change"]) token.addEventListener(type, () => saveSettings({ token: token.value.trim() }));
access.addEventListener("change", () => saveSettings({ access: access.checked }));
$("reload").addEventListener("click", () => chrome.runtime.reload());
void chrome.windows.getCurrent().then(({ id: windowId = -1 }) => {
  $("panel").addEventListener("click", () => chrome.sidePanel.open({ windowId }));
});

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
