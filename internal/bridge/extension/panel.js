// Code generated from ts/extension/panel/main.ts by `make generate`. DO NOT EDIT.
"use strict";
(() => {
  // ts/extension/protocol.ts
  var Fault = class extends Error {
    constructor(code, message) {
      super(message);
      this.code = code;
    }
    code;
  };
  var messageOf = (error) => error instanceof Error ? error.message : String(error);
  var LOCAL = { stop: "extension.stop", allow: "extension.allow" };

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
  async function ask(method, params, pid) {
    const answer = await chrome.runtime.sendMessage({ method, params, pid }).catch((error) => {
      throw new Fault("DISCONNECTED", `the extension was stopped before Rote answered: ${messageOf(error)}`);
    });
    if (answer.error) throw new Fault(answer.error.code, answer.error.message);
    return answer.result;
  }

  // ts/extension/dom.ts
  var $ = (id) => document.getElementById(id);
  function make(tag, props = {}, ...children) {
    const element = Object.assign(document.createElement(tag), props);
    element.append(...children.filter((child) => Boolean(child)));
    return element;
  }
  function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }
  var withCode = (text) => text.split("`").map((part, at) => at % 2 ? make("code", {}, part) : part);
  var sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()) + (/[.?!…]$/.test(text) ? "" : ".");
  var count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  function listOf(parent, keyOf, create) {
    let views = /* @__PURE__ */ new Map();
    return (items) => {
      const next = new Map(items.map((item) => [keyOf(item), views.get(keyOf(item)) ?? create(item)]));
      for (const [key, { root }] of views) {
        if (next.has(key)) continue;
        if (root.contains(document.activeElement)) parent.closest("[tabindex]")?.focus();
        root.remove();
      }
      views = next;
      for (const [at, item] of items.entries()) {
        const view = next.get(keyOf(item));
        if (parent.children[at] !== view.root) parent.insertBefore(view.root, parent.children[at] ?? null);
        view.update?.(item);
      }
    };
  }

  // ts/extension/panel/api.ts
  var MAX_FILE_BYTES = 32 << 20;
  var rote = (method, params, pid) => ask(method, params, pid);
  var frontTab = async () => (await chrome.tabs.query({ active: true, currentWindow: true }))[0]?.id;

  // ts/extension/panel/controls.ts
  var refresh = () => void dispatchEvent(new Event("refresh"));
  var Controls = class {
    problem = make("p", { className: "problem", role: "alert" });
    #isBusy = false;
    complain(error) {
      this.problem.replaceChildren(...error === void 0 ? [] : withCode(sentence(messageOf(error))));
    }
    /** The control is not disabled meanwhile, since it would lose the focus. */
    async run(control, work) {
      if (this.#isBusy) return;
      this.#isBusy = true;
      control.ariaBusy = "true";
      this.complain();
      try {
        await work();
      } catch (error) {
        this.complain(error);
      }
      this.#isBusy = false;
      control.ariaBusy = null;
      refresh();
    }
    button(words, className, work) {
      const made = button(words, className, () => void this.run(made, work));
      return made;
    }
    /** For what cannot be taken back: the first press only asks. */
    carefulButton(words, className, ask2, work) {
      const made = this.button(words, className, () => {
        const isSure = made.textContent !== words;
        made.textContent = isSure ? words : ask2();
        return isSure && work();
      });
      made.addEventListener("blur", () => setText(made, words));
      return made;
    }
  };
  function button(words, className, pressed) {
    const onclick = ({ isTrusted, detail }) => isTrusted && detail < 2 && pressed();
    const made = make("button", { type: "button", className }, words);
    made.addEventListener("click", onclick);
    return made;
  }
  var field = (words, input) => make("label", { className: "field" }, make("span", {}, words), input);
  var option = (input, ...words) => make("label", { className: "option" }, input, make("span", {}, ...words));
  var row = (...controls) => make("div", { className: "buttons" }, ...controls);
  var note = (text) => make("p", { className: "note" }, ...withCode(sentence(text)));
  function addressOf(base64, type) {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    const address = URL.createObjectURL(new Blob([bytes], { type }));
    setTimeout(() => URL.revokeObjectURL(address), 6e4);
    return address;
  }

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

  // ts/extension/panel/link.ts
  var said = "";
  function showLink({ status, build, buildOnDisk, processes }) {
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
      ...withCode(status === "off" ? `${advice} Switch on "AI access" in the options.` : advice)
    );
  }
  function drivenView({ id, command, isPanels }) {
    const controls = new Controls();
    const title = controls.button("", "title", async () => {
      const tab = await chrome.tabs.update(id, { active: true });
      if (tab) await chrome.windows.update(tab.windowId, { focused: true });
    });
    const stop = controls.button("Stop", "danger", () => ask(LOCAL.stop, id));
    const who = make("small", {}, isPanels ? "Rote is driving" : `${command} is driving`);
    return {
      root: make("li", { className: "card line" }, make("div", {}, who, title, controls.problem), stop),
      update(tab) {
        setText(title, tab.title || tab.url);
        title.title = `Show this tab: ${tab.url}`;
        stop.ariaLabel = `Stop driving ${title.textContent}`;
      }
    };
  }
  function stoppedView({ port, command, pid }) {
    const controls = new Controls();
    const words = make(
      "div",
      {},
      make("small", {}, `You stopped process ${pid}`),
      make("b", {}, `${command} is kept out`)
    );
    const allow = controls.button("Allow again", "plain", () => ask(LOCAL.allow, port));
    return { root: make("li", { className: "card line" }, words, allow) };
  }
  var showDriven = listOf($("driven"), (tab) => `${tab.id} ${tab.pid} ${tab.isPanels}`, drivenView);
  var showStopped = listOf($("stopped"), ({ port }) => String(port), stoppedView);
  function showTabs({ driven, stopped }, presences) {
    const isRunning = (tab) => presences.some(({ pid, runs }) => pid === tab.pid && runs?.length);
    showDriven(driven.filter((tab) => !tab.isPanels || isRunning(tab)));
    showStopped(stopped);
  }
  for (const id of ["options", "pair"]) $(id).addEventListener("click", () => chrome.runtime.openOptionsPage());
  $("reload").addEventListener("click", () => chrome.runtime.reload());

  // ts/extension/panel/question.ts
  function wordsOf({ code, needsApproval }) {
    if (code === "DIALOG_OPEN") return { continue: "OK", skip: "Cancel", retry: "Look again", skipRow: "Skip row" };
    if (code === "PROMPT") return { continue: "Continue", skip: "Leave empty", skipRow: "Skip row" };
    const others = { retry: "Try again", continue: "Continue", skip: "Skip step" };
    return needsApproval ? { skipRow: "Refuse, skip row", ...others } : { ...others, skipRow: "Skip row" };
  }
  function describe({ role, tag, name, near, context, confidence, reasons = [] }) {
    const likeness = confidence === void 0 ? "" : `${Math.round(confidence * 100)}% alike`;
    return [
      make("b", {}, name || near ? `\u201C${name || near}\u201D` : "Unnamed"),
      ` ${role || tag}`,
      make("small", {}, [likeness, context && `near \u201C${context}\u201D`].filter(Boolean).join(" \xB7 ")),
      make("small", { className: "reasons" }, reasons.length > 0 && sentence(reasons.join("; ")))
    ];
  }
  function messageOf2({ code, message, needsApproval, target }, step) {
    if (code === "PROMPT" || code === "PAUSED") return message;
    if (!needsApproval) return sentence(message);
    return `Step ${step} no longer finds ${target}. It may do what cannot be undone, so only you can let it use another element.`;
  }
  function elementsView({ runId, question, pid, needsUser }, controls, give) {
    const { candidates = [], choices, keepsTarget, needsApproval, risky, target } = needsUser;
    const list = make("fieldset", { className: "choices" }, make("legend", {}, "Elements on the page"));
    const picture = make("img", { alt: "The run's page, in the browser that Rote has started" });
    const enlarge = button("", "picture", () => chrome.tabs.create({ url: addressOf(jpeg, "image/jpeg") }));
    Object.assign(enlarge, { hidden: true, title: "Show it in full size" }).append(picture);
    let jpeg = "";
    const hint = make("p", { role: "status" });
    let selected = {};
    let picked;
    let latest = 0;
    const use = controls.button(needsApproval || risky ? "Approve" : "Use this element", "", () => {
      return selected.answer && give(selected.answer);
    });
    function present(shown) {
      jpeg = shown.picture ?? "";
      enlarge.hidden = !jpeg;
      if (jpeg) picture.src = `data:image/jpeg;base64,${jpeg}`;
      if (shown.isHeadless) picker.hidden = raise.hidden = true;
      hint.textContent = shown.element ? "It is outlined in the page." : "";
      use.disabled = !selected.answer;
    }
    async function show(raise2) {
      const asked = ++latest;
      use.disabled = true;
      hint.textContent = "";
      controls.complain();
      try {
        const { candidate, target: target2 } = selected;
        const shown = await rote("show", { runId, question, candidate, target: target2, raise: raise2 }, pid);
        if (asked === latest) present(shown);
      } catch (error) {
        if (asked !== latest) return;
        controls.complain(error);
        use.disabled = pid !== void 0 || !selected.answer;
      }
    }
    function add(element, choice, lead = "") {
      const radio = make("input", { type: "radio", name: runId, checked: lead !== "" || choice.candidate === 1 });
      if (radio.checked) selected = choice;
      radio.addEventListener("change", () => {
        selected = choice;
        void show(true);
      });
      list.hidden = false;
      use.hidden &&= !choice.answer;
      return list.appendChild(option(radio, lead, ...describe(element)));
    }
    async function pick() {
      const asked = ++latest;
      use.disabled = true;
      picker.ariaPressed = "true";
      hint.textContent = "Click the element in the page. Esc cancels.";
      controls.complain();
      try {
        const shown = await rote("pick", { runId, question }, pid);
        if (!shown.element || asked !== latest) return;
        picked?.remove();
        picked = add(
          shown.element,
          { target: shown.target, answer: { choice: "retry", target: shown.target } },
          "Picked: "
        );
        present(shown);
      } catch (error) {
        if (asked !== latest) return;
        await show(false);
        if (error.code !== "CANCELLED") controls.complain(error);
      } finally {
        picker.ariaPressed = "false";
      }
    }
    const cancelPick = () => void rote("erase", {}, pid).catch(() => {
    });
    const picker = button("Pick on page", "plain", () => picker.ariaPressed === "true" ? cancelPick() : void pick());
    Object.assign(picker, { ariaPressed: "false", hidden: !target || keepsTarget || pid === void 0 });
    picker.addEventListener("keydown", ({ key }) => key === "Escape" && picker.ariaPressed === "true" && cancelPick());
    const raise = button("Show page", "link", () => void show(true));
    raise.hidden = pid === void 0;
    list.hidden = use.hidden = true;
    for (const [at, candidate] of candidates.entries()) {
      const answer = choices.approve ? { choice: "approve", candidate: at + 1 } : { choice: "retry", target: { locators: candidate.locators } };
      const isUsable = !keepsTarget && (choices.approve || candidate.locators?.length > 0);
      add(candidate, { candidate: at + 1, answer: isUsable ? answer : void 0 });
    }
    if (pid !== void 0 || candidates.length > 0) void show(false);
    return { parts: [list, enlarge, make("div", { className: "line hint" }, hint, raise)], use, picker };
  }
  function questionView(run) {
    const { runId, question, pid } = run;
    const asked = run.needsUser;
    const controls = new Controls();
    const value = make("input", { type: "text", autocomplete: "off" });
    const give = (answer) => rote("answer", { runId, question, answer }, pid);
    const choose = (choice) => {
      const hasValue = choice === "continue" && asked.takesValue && (value.value !== "" || asked.code !== "DIALOG_OPEN");
      return give({ choice, value: hasValue ? value.value : void 0 });
    };
    const words = wordsOf(asked);
    const others = Object.keys(asked.choices).filter((choice) => !(choice in words) && !/^(stop|approve)$/.test(choice));
    const offered = [...Object.keys(words).filter((choice) => asked.choices[choice]), ...others];
    const buttons = offered.map((choice) => {
      const goesOn = choice === "continue";
      const isByHand = goesOn && asked.choices.continue?.includes("by hand");
      const label = isByHand ? "I did it by hand" : words[choice] ?? sentence(asked.choices[choice] ?? "").slice(0, -1);
      const made = controls.button(label, goesOn && !asked.target ? "" : "plain", () => choose(choice));
      made.title = sentence(asked.choices[choice] ?? "");
      return made;
    });
    value.addEventListener("keydown", ({ key, isComposing, isTrusted }) => {
      if (key !== "Enter" || isComposing || !isTrusted) return;
      void controls.run(value, () => choose("continue"));
    });
    const { parts, use, picker } = elementsView(run, controls, give);
    const root = make(
      "div",
      { className: "question stack", role: "group", ariaLabel: "Question" },
      make("p", { className: "message" }, messageOf2(asked, run.step)),
      asked.risky && !asked.needsApproval && !asked.keepsTarget && note("this step may do what cannot be undone"),
      asked.takesValue && field("Your answer", value),
      ...parts,
      controls.problem,
      row(use, ...buttons.slice(0, 1), picker, ...buttons.slice(1))
    );
    return { root };
  }

  // ts/extension/panel/rows.ts
  var TONES = { done: "good", failed: "bad", unknown: "bad" };
  function rowView({ row: row2, status, error, warnings = [], files = [], acted, vars }) {
    const stored = [...Object.entries(vars), ...files.map((path) => ["file", path])];
    const item = make(
      "li",
      {},
      make("b", {}, `Row ${row2}: `, make("span", { className: "toned" }, status)),
      error && make("p", {}, sentence(error.message)),
      status === "failed" && acted && note("its input may have reached the site, so look there before you retry it"),
      ...warnings.map(note),
      stored.length > 0 && make("dl", {}, ...stored.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]))
    );
    item.dataset.tone = TONES[status] ?? "quiet";
    return item;
  }
  function rowsView(runId) {
    const controls = new Controls();
    const list = make("ul", { className: "rows" });
    const onlyTrouble = make("input", { type: "checkbox", checked: true, onchange: () => reload() });
    const filter = option(onlyTrouble, "Only the rows that are not done");
    const more = controls.button("More rows", "plain", () => load(next));
    const root = make("details", { ontoggle: () => reload() }, make("summary", {}, "Rows"), filter, list, more);
    root.append(controls.problem);
    let next = 0;
    let latest = 0;
    let tally = "";
    async function load(from) {
      const asked = ++latest;
      const page = await rote("rows", { runId, from, onlyTrouble: onlyTrouble.checked && !filter.hidden });
      if (asked !== latest) return;
      if (from === 0) list.replaceChildren();
      list.append(...page.rows.map(rowView));
      next = page.next ?? 0;
      more.hidden = next === 0;
    }
    function reload() {
      controls.complain();
      if (root.open) load(0).catch((error) => controls.complain(error));
    }
    more.hidden = true;
    return {
      root,
      open: () => Object.assign(root, { open: true }),
      update({ counts, status }) {
        const trouble2 = counts.failed + counts.unknown + counts.skipped;
        root.hidden = counts.done + trouble2 === 0;
        filter.hidden = trouble2 === 0 || counts.done === 0;
        const now = JSON.stringify([more.hidden ? counts : "", filter.hidden, status]);
        if (now !== tally && more.hidden && list.children.length <= 50) reload();
        tally = now;
      }
    };
  }

  // ts/extension/panel/runs.ts
  var STATUSES = {
    running: ["quiet", "Running"],
    waiting_user: ["warm", "Needs you"],
    done: ["good", "Done"],
    failed: ["bad", "Failed"],
    stopped: ["quiet", "Stopped"]
  };
  var WINDING_UP = "Waiting for the row that is being sent. Stopping now leaves it unknown.";
  var followed = /* @__PURE__ */ new Map();
  var started = /* @__PURE__ */ new Set();
  function followRun(runId) {
    followed.set(runId, void 0);
    started.add(runId);
    scrollTo(0, 0);
  }
  var isLive = ({ status }) => status === "running" || status === "waiting_user";
  var endedRows = ({ counts }) => counts.done + counts.failed + counts.skipped + counts.unknown;
  function summaryOf(run) {
    const { row: row2, step, totalRows, counts, repairs, rowsWithWarnings } = run;
    const parts = [];
    const figure = (number) => number.toLocaleString("en");
    if (isLive(run) && totalRows > 1) parts.push(`Row ${figure(row2 || 1)} of ${figure(totalRows)}`);
    if (isLive(run)) parts.push(step > 0 ? `${totalRows > 1 ? "step" : "Step"} ${step}` : "opening the page");
    for (const [status, rows] of Object.entries(counts)) {
      if (rows > 0 && (totalRows > 1 || status !== "done")) parts.push(`${figure(rows)} ${status}`);
    }
    if (!isLive(run) && endedRows(run) < totalRows) parts.push(`${figure(totalRows - endedRows(run))} not run`);
    if (rowsWithWarnings) parts.push(`${figure(rowsWithWarnings)} with warnings`);
    if (repairs) parts.push(count(repairs, "repair"));
    if (!isLive(run)) parts.push(new Date(run.startedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
    return parts.join(" \xB7 ");
  }
  async function saveResults(runId, name) {
    const href = addressOf(await rote("results", { runId }), "application/octet-stream");
    make("a", { href, download: `${name} results.xlsx` }).click();
  }
  function runView(latest) {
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
      await rote("stop", { runId, gently: !isWindingUp && !latest.needsUser }, latest.pid);
      isWindingUp = true;
    });
    const goOn = (withFailed) => async () => followRun(await rote("resume", { runId, failed: withFailed, tab: await frontTab() }));
    const resume = controls.button("Resume", "", goOn(false));
    resume.title = "Run the rows that are left, in this browser";
    const retry = controls.carefulButton(
      "Retry failed rows",
      "plain",
      () => `Run ${count(latest.counts.failed, "row")} again?`,
      goOn(true)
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
      update(run) {
        const [tone, words] = STATUSES[run.status];
        root.dataset.tone = tone;
        setText(status, run.dryRun ? `Dry run: ${words.toLowerCase()}` : words);
        latest = run;
        isWindingUp &&= isLive(run);
        setText(stop, isWindingUp ? "Stop now" : "Stop run");
        setText(notice, isWindingUp ? WINDING_UP : run.notice ?? "");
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
      }
    };
  }
  var showCurrent = listOf($("runs"), ({ runId }) => runId, runView);
  var showEarlier = listOf($("earlier-runs"), ({ runId }) => runId, runView);
  function showRuns(runs) {
    const listed = runs.filter((run) => run.macro || run.needsUser);
    for (const [at, run] of listed.entries()) {
      if (run.macro && (isLive(run) || followed.has(run.runId))) followed.set(run.runId, run);
      if (at > 0 && !isLive(run) && !started.has(run.runId)) followed.delete(run.runId);
    }
    const older = [...followed.values()].flatMap(
      (run) => run && !isLive(run) && !listed.includes(run) ? { ...run, canResume: false } : []
    );
    const isCurrent = (run) => isLive(run) || followed.has(run.runId);
    showCurrent([...listed.filter(isCurrent), ...older]);
    showEarlier(listed.filter((run) => !isCurrent(run)));
    $("earlier").hidden = listed.every(isCurrent);
  }

  // ts/extension/panel/form.ts
  var SECRET_NAME = /passw|secret|token|\bpin\b/i;
  async function base64Of(file) {
    if (file.size > MAX_FILE_BYTES) {
      const limit = `${MAX_FILE_BYTES >> 20} MiB`;
      throw new Error(
        `cannot use "${file.name}": the side panel takes ${limit} at most. Run it with \`rote run --data\``
      );
    }
    const reader = new FileReader();
    await new Promise((resolve, reject) => {
      reader.onload = resolve;
      reader.onerror = () => reject(new Error(`cannot read "${file.name}"; it may have changed, so choose it again`));
      reader.readAsDataURL(new Blob([file]));
    });
    return String(reader.result).split(",")[1] ?? "";
  }
  function fitView(name, { rows, columns = [], notes = [] }) {
    const pairs = columns.flatMap(({ name: name2, first }) => [make("dt", {}, name2), make("dd", {}, first)]);
    const lead = make("p", {}, make("b", {}, name), ` has ${count(rows, "row")}.`, pairs.length > 0 && " The first is:");
    return [lead, make("dl", {}, ...pairs), ...notes.map(note)];
  }
  function fileView(id, controls, changed) {
    const chooser = make("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx,.xlsm,.json,.jsonl,.ndjson" });
    const [sheet, encoding, delimiter] = [make("input"), make("input"), make("input")];
    const headerRow = make("input", { type: "number", min: "1", max: "1000000" });
    encoding.placeholder = "windows-1252";
    const settings = Object.entries({ Sheet: sheet, Encoding: encoding, Delimiter: delimiter, "Header row": headerRow });
    const grid = make("div", { className: "pairs" }, ...settings.map(([words, input]) => field(words, input)));
    const details = make("details", {}, make("summary", {}, "How to read it"), grid);
    const preview = make("div", { className: "stack", role: "status" });
    const view = {
      root: make("div", { className: "stack" }, field("CSV, Excel or JSON file", chooser), preview, details),
      checked: void 0
    };
    let chosen;
    let latest = 0;
    async function inspect() {
      const asked = ++latest;
      view.checked = void 0;
      controls.complain();
      preview.replaceChildren(chosen ? "Reading\u2026" : "");
      changed();
      if (!chosen) return;
      try {
        const options = { sheet: sheet.value, encoding: encoding.value, delimiter: delimiter.value };
        const file = { name: chosen.name, data: await chosen.data, ...options, headerRow: Math.trunc(+headerRow.value) };
        const fit = await rote("inspect", { id, file });
        if (asked !== latest) return;
        view.checked = { file, rows: fit.rows };
        preview.replaceChildren(...fitView(file.name, fit));
      } catch (error) {
        if (asked !== latest) return;
        preview.replaceChildren();
        controls.complain(error);
        details.open ||= settings.some(([words]) => controls.problem.textContent?.includes(`"${words}"`));
      }
      changed();
    }
    const choose = () => {
      const file = chooser.files?.[0];
      chosen = file && { name: file.name, data: base64Of(file) };
      void inspect();
    };
    chooser.addEventListener("click", () => {
      chooser.value = "";
      choose();
    });
    chooser.addEventListener("change", choose);
    grid.addEventListener("change", inspect);
    return view;
  }
  function valuesView({ inputs }) {
    const fields = inputs.flatMap(({ name, default: value = "" }) => {
      if (typeof value === "object") return [];
      const type = SECRET_NAME.test(name) ? "password" : "text";
      return [{ name, input: make("input", { type, defaultValue: String(value), autocomplete: "off" }) }];
    });
    const isGiven = ({ name, input }) => input.value !== input.defaultValue || inputs.some((each) => each.name === name && each.default === void 0);
    return {
      root: make("div", { className: "stack" }, ...fields.map(({ name, input }) => field(name, input))),
      read: () => Object.fromEntries(fields.filter(isGiven).map(({ name, input }) => [name, input.value]))
    };
  }
  function runForm(macro, opened, started2) {
    const { id, dataRows, dataFile } = macro;
    const controls = new Controls();
    const radio = () => make("input", { type: "radio", name: `mode ${id}`, onchange: switched });
    const [once, overFile, overOwn] = [radio(), radio(), radio()];
    const values = valuesView(opened);
    const file = fileView(id, controls, update);
    const hasOwn = dataRows > 0 || Boolean(dataFile);
    const ownWords = dataFile ? `Over its own file, ${dataFile}` : `Over its own ${count(dataRows, "row")}`;
    async function start(isDry, anew = false) {
      const data = overFile.checked ? { file: file.checked?.file } : once.checked ? { values: values.read() } : {};
      try {
        followRun(await rote("start", { id, tab: await frontTab(), isDry, anew, ...data }));
      } catch (error) {
        insist.hidden = error.code !== "WOULD_REPEAT";
        throw error;
      }
      started2();
    }
    const run = controls.button("Run", "", () => start(false));
    const dry = controls.button("Dry run", "plain", () => start(true));
    dry.title = "Fill in the first row, and stop before it would be sent";
    const insist = controls.button("Send every row again", "danger", () => start(false, true));
    function switched() {
      controls.complain();
      update();
    }
    function update() {
      values.root.hidden = !once.checked;
      file.root.hidden = !overFile.checked;
      insist.hidden = true;
      run.disabled = dry.disabled = overFile.checked && !file.checked;
      const rows = overFile.checked ? file.checked?.rows : dataRows;
      run.textContent = once.checked ? "Run once" : rows ? `Run ${count(rows, "row")}` : "Run";
    }
    (hasOwn ? overOwn : once).checked = true;
    update();
    const modes = [option(once, "Once"), option(overFile, "Over a file"), hasOwn && option(overOwn, ownWords)];
    const steps = make("ol", { className: "steps" }, ...opened.steps.map((step) => make("li", {}, step)));
    return make(
      "div",
      { className: "form stack" },
      make("details", {}, make("summary", {}, "Steps"), steps),
      make("fieldset", { className: "modes" }, make("legend", {}, "How to run it"), ...modes),
      values.root,
      file.root,
      !opened.navigates && note("it opens no page of its own, and works in the tab that you have in front"),
      controls.problem,
      row(run, dry, insist)
    );
  }

  // ts/extension/panel/macros.ts
  var MANY = 8;
  var MAX_LISTED = 100;
  var search = $("search");
  var all = [];
  function macroView(macro) {
    const controls = new Controls();
    const site = /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/.exec(macro.startUrl ?? "")?.[1];
    const about = [count(macro.stepCount, "step"), site].filter(Boolean).join(" \xB7 ");
    const summary = make("summary", {}, make("b", {}, macro.name), make("small", {}, about));
    const body = make("div");
    const details = make("details", { name: "macro", className: "macro" }, summary, controls.problem, body);
    const close = () => {
      details.open = false;
      summary.focus({ preventScroll: true });
    };
    details.addEventListener("toggle", async () => {
      body.replaceChildren();
      if (!details.open) return;
      await controls.run(summary, async () => body.replaceChildren(runForm(macro, await rote("macro", macro), close)));
    });
    return { root: make("li", {}, details) };
  }
  var showList = listOf($("macros"), ({ id, version }) => `${id} ${version}`, macroView);
  function showMacros(macros) {
    all = macros;
    search.hidden = all.length <= MANY && search.value === "";
    const found = all.filter(({ name }) => name.toLowerCase().includes(search.value.trim().toLowerCase()));
    showList(found.slice(0, MAX_LISTED));
    let words = "";
    if (all.length === 0) words = "No macros yet. Press Record and do the job once, or have your agent save one.";
    else if (found.length === 0) words = "No macro has that in its name.";
    else if (found.length > MAX_LISTED) words = `Search to find the other ${count(found.length - MAX_LISTED, "macro")}.`;
    setText($("no-macros"), words);
  }
  search.addEventListener("input", () => showMacros(all));

  // ts/extension/panel/recording.ts
  var HINTS = {
    "": "Do the job once in the page. Passwords are not recorded.",
    assert: "Click the text that shows that the job has worked. Esc cancels.",
    extract: "Click what the macro is to read. Esc cancels."
  };
  function liveView({ pid, name: given }) {
    const controls = new Controls();
    const tell = (action, more = {}) => rote("record", { action, ...more }, pid);
    const hint = make("p", { role: "status" });
    const tally = make("span", { className: "pill" });
    const steps = make("ol", { className: "steps", ariaLabel: "Recorded steps" });
    const unsaved = make("p", { className: "problem" });
    const name = make("input", { value: given, maxLength: 200, placeholder: "Named after the site" });
    name.addEventListener("input", () => {
      controls.complain();
      tell("name", { name: name.value }).catch(() => {
      });
    });
    const pointer = (words, purpose) => {
      const toggle = () => tell("point", { purpose: made.ariaPressed === "true" ? "" : purpose });
      const made = controls.button(words, "plain", toggle);
      return made;
    };
    const [assert, extract] = [pointer("Assert", "assert"), pointer("Extract", "extract")];
    const undo = controls.button("Undo", "plain", () => tell("undo"));
    const finish = controls.button("Finish and save", "", () => tell("finish", { name: name.value }));
    const askToDiscard = () => `Discard ${count(steps.children.length, "step")}?`;
    const discard = controls.carefulButton("Discard", "danger", askToDiscard, () => tell("discard"));
    const head = make("div", { className: "line" }, make("h3", {}, "Recording"), tally);
    const root = make("li", { className: "card stack" }, head, hint, steps, row(assert, extract, undo));
    root.append(field("Name", name), unsaved, controls.problem, row(finish, discard));
    root.dataset.tone = "bad";
    let listed = "";
    return {
      root,
      update({ steps: lines = [], pointing = "", outcome }) {
        setText(hint, HINTS[pointing]);
        setText(tally, count(lines.length, "step"));
        setText(unsaved, outcome?.error ? sentence(`the recording has ended, and is not saved: ${outcome.error}`) : "");
        assert.ariaPressed = String(pointing === "assert");
        extract.ariaPressed = String(pointing === "extract");
        if (listed === JSON.stringify(lines)) return;
        listed = JSON.stringify(lines);
        steps.replaceChildren(...lines.map((line) => make("li", {}, line)));
        steps.scrollTop = steps.scrollHeight;
      }
    };
  }
  function outcomeView({ pid, outcome }) {
    const { macro, error, warnings = [], needs = [] } = outcome;
    const controls = new Controls();
    const pill = make("span", { className: "pill" }, error ? "Not saved" : "Saved");
    const root = make(
      "li",
      { className: "card stack" },
      make("div", { className: "line", role: "status" }, make("h3", {}, macro ?? "Recording"), pill),
      error && make("p", {}, sentence(error)),
      ...warnings.map(note),
      needs.length > 0 && make("p", {}, "What you typed into secret fields was not recorded. Set it in a terminal first:"),
      ...needs.map(({ name, origin }) => make("code", {}, `rote secret set ${name} --origin ${origin}`)),
      row(controls.button("Dismiss", "plain", () => rote("record", { action: "dismiss" }, pid)))
    );
    root.dataset.tone = error ? "warm" : "good";
    return { root };
  }
  var showList2 = listOf(
    $("recordings"),
    ({ pid, isOn, outcome }) => JSON.stringify([pid, isOn || outcome]),
    (recording) => recording.isOn ? liveView(recording) : outcomeView(recording)
  );
  var starting = new Controls();
  var record = starting.button("Record", "plain record", async () => {
    await rote("record", { action: "start", tab: await frontTab() });
    scrollTo(0, 0);
  });
  record.title = "Record a macro in the tab that you have in front";
  $("macros-head").append(record);
  $("macros-head").after(starting.problem);
  function showRecordings(recordings) {
    showList2(recordings);
    record.hidden = recordings.some(({ isOn }) => isOn);
  }

  // ts/extension/panel/main.ts
  var ROUND_MS = 400;
  var MACROS_EVERY = 8;
  var trouble = new Controls();
  var state;
  var round = 0;
  var isStale = false;
  var wake = () => {
  };
  async function presenceOf(pid) {
    const late = new Promise((resolve) => setTimeout(() => resolve(known.get(pid) ?? {}), 2 * ROUND_MS));
    const presence = await Promise.race([rote("presence", {}, pid).catch(() => ({})), late]);
    known.set(pid, presence);
    return { ...presence, pid };
  }
  var known = /* @__PURE__ */ new Map();
  async function look(now, withMacros) {
    const pids = now.processes.filter(({ isPanels }) => isPanels).map(({ pid }) => pid);
    if (pids.length === 0) {
      $("work").hidden = true;
      return showTabs(now, []);
    }
    const [runs, macros] = await Promise.all([rote("runs", {}), withMacros ? rote("macros", {}) : void 0]);
    const presences = await Promise.all(pids.map(presenceOf));
    showTabs(now, presences);
    showRuns(runs.map((run) => ({ ...run, pid: presences.find(({ runs: runs2 }) => runs2?.includes(run.runId))?.pid })));
    showRecordings(presences.flatMap(({ pid, recording }) => recording ? [{ ...recording, pid }] : []));
    if (macros) showMacros(macros);
    $("work").hidden = false;
  }
  async function follow() {
    for (; ; ) {
      const withMacros = isStale || round++ % MACROS_EVERY === 0;
      isStale = false;
      try {
        if (state) await look(state, withMacros);
        trouble.complain();
      } catch (error) {
        round = 0;
        const { code, message } = error;
        if (code !== "DISCONNECTED" && !trouble.problem.textContent?.includes(message.slice(1))) trouble.complain(error);
      }
      if (isStale) continue;
      await new Promise((resolve) => {
        wake = resolve;
        setTimeout(resolve, ROUND_MS);
      });
    }
  }
  addEventListener("refresh", () => {
    isStale = true;
    wake();
  });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
  $("trouble").append(trouble.problem);
  watch((latest) => {
    state = latest;
    showLink(latest);
    refresh();
  });
  void follow();
})();
