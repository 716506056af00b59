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

  // ts/extension/settings.ts
  var loadSettings = () => chrome.storage.local.get({ access: false, token: "" });
  var saveSettings = (change) => chrome.storage.local.set(change);

  // ts/extension/options.ts
  var $ = (id) => document.getElementById(id);
  var token = $("token");
  var access = $("access");
  var WORDS = {
    off: ["quiet", "Off", "Rote cannot see or use this browser."],
    noToken: ["warm", "No token yet", "Run `rote extension` in a terminal, and paste what it prints below."],
    searching: [
      "warm",
      "Waiting for Rote",
      "No Rote is using this browser. Start `rote serve`, or have your agent run `rote mcp --extension`."
    ],
    wrongToken: ["bad", "Wrong token", "Rote is running, and refused it. Paste the one that `rote extension` prints."],
    otherBuild: ["bad", "Out of step with Rote", "Rote needs another build. Run `rote extension`, then press Reload."],
    taken: ["bad", "Another browser has the link", "Switch it off in the other browser or profile to use this one."],
    linked: ["good", "Connected", "Rote can use your tabs, signed in as you."]
  };
  function element(tag, text, className = "") {
    return Object.assign(document.createElement(tag), { textContent: text, className });
  }
  function showProcesses({ processes, driven }) {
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
  function show(state) {
    const [tone, headline, advice] = WORDS[state.status];
    $("state").dataset.tone = tone;
    $("headline").textContent = headline;
    $("advice").replaceChildren(...advice.split("`").map((part, at) => at % 2 ? element("code", part) : part));
    $("reload").hidden = state.status !== "otherBuild" && state.build === state.buildOnDisk;
    $("build").textContent = state.build;
    $("home").textContent = state.home;
    showProcesses(state);
  }
  for (const type of ["input", "change"]) token.addEventListener(type, () => saveSettings({ token: token.value.trim() }));
  access.addEventListener("change", () => saveSettings({ access: access.checked }));
  $("reload").addEventListener("click", () => chrome.runtime.reload());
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
