// Code generated from ts/extension/options.ts by `make generate`. DO NOT EDIT.
"use strict";
(() => {
  // ts/extension/client.ts
  var RECONNECT_MS = 250;
  function watch(onState, onNotice) {
    const port = chrome.runtime.connect();
    port.onMessage.addListener((news) => "state" in news ? onState(news.state) : onNotice?.(news.notice));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      setTimeout(() => watch(onState, onNotice), RECONNECT_MS);
    });
  }

  // ts/extension/dom.ts
  var $ = (id) => document.getElementById(id);
  function make(tag, props = {}, ...children) {
    const element = Object.assign(document.createElement(tag), props);
    element.append(...children.filter((child) => Boolean(child)));
    return element;
  }
  var withCode = (text) => text.split("`").map((part, at) => at % 2 ? make("code", {}, part) : part);

  // ts/extension/settings.ts
  var loadSettings = () => chrome.storage.local.get({ access: false, token: "" });
  var saveSettings = (change) => chrome.storage.local.set(change);

  // ts/extension/words.ts
  var WORDS = {
    off: ["quiet", "Off", "Rote cannot see or use this browser."],
    noToken: [
      "warm",
      "No token yet",
      "Run `rote extension` in a terminal, and paste the token that it prints. For the zip of a release, add `--for-copy`."
    ],
    searching: ["warm", "Waiting for Rote", "No Rote is running. Start `rote serve`, or an agent that uses Rote."],
    wrongToken: ["bad", "Wrong token", "Rote is running, and refused it. Paste the one that `rote extension` prints."],
    otherBuild: ["bad", "Out of step with Rote", "Rote needs another build. Run `rote extension`, then press Reload."],
    taken: ["bad", "Another browser has the link", "Switch it off in the other browser or profile to use this one."],
    linked: ["good", "Connected", "Rote can use your tabs, signed in as you."]
  };

  // ts/extension/options.ts
  var token = $("token");
  var access = $("access");
  function showProcesses({ processes, driven }) {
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
  function show(state) {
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
  void loadSettings().then((settings) => {
    token.value ||= settings.token;
    access.checked ||= settings.access;
  });
  chrome.storage.local.onChanged.addListener((changes) => {
    if (changes.access) access.checked = changes.access.newValue === true;
    if (changes.token && document.activeElement !== token) token.value = String(changes.token.newValue ?? "");
  });
  watch(show);
})();
