// Code generated from ts/extension/worker.ts by `make generate`. DO NOT EDIT.
"use strict";
(() => {
  // ts/extension/protocol.ts
  var BUILD = "ROTE_BUILD";
  var CLOSE = { wrongToken: 4001, otherBuild: 4002, taken: 4003, switchedOff: 4004, stopped: 4005 };
  var FOR = { debugger: "d", bridge: "b", beat: "h" };
  var Fault = class extends Error {
    constructor(code, message) {
      super(message);
      this.code = code;
    }
    code;
  };
  var messageOf = (error) => error instanceof Error ? error.message : String(error);
  var LOCAL = { stop: "extension.stop", allow: "extension.allow" };

  // ts/extension/attachments.ts
  var byTab = /* @__PURE__ */ new Map();
  var bySession = /* @__PURE__ */ new Map();
  var leaving = /* @__PURE__ */ new Map();
  var lastSession = 0;
  var changed = () => {
  };
  var swept = chrome.debugger.getTargets().then((targets) => targets.filter(({ attached, tabId }) => attached && tabId !== void 0)).then((targets) => Promise.allSettled(targets.map(({ tabId }) => chrome.debugger.detach({ tabId }))));
  var attachments = () => [...byTab.values()];
  var attachmentOf = (tab) => byTab.get(tab ?? -1);
  var attachmentOfSession = (session) => bySession.get(session);
  var isCurrent = (attachment) => byTab.get(attachment.tab) === attachment;
  function onAttachmentsChanged(listener) {
    changed = listener;
  }
  function noteChild(attachment, session, isThere) {
    if (isThere) bySession.set(session, attachment);
    else bySession.delete(session);
  }
  function checkOwner(link, tab) {
    const owner = byTab.get(tab)?.link;
    if (!owner || owner === link) return;
    const who = `${owner.process?.command} (process ${owner.process?.pid})`;
    throw new Fault("CONFLICT", `tab ${tab} is being driven by ${who}; open another tab, or wait until it lets go`);
  }
  var unavailable = (tab, what) => `${what.replace(/\.$/, "")}. Another extension's frame in the page, such as a password manager's, does that, and so may another debugger or a policy: close it or reload tab ${tab}, then try again`;
  async function attachAfresh(tabId) {
    try {
      await chrome.debugger.attach({ tabId }, "1.3");
    } catch (error) {
      if (!messageOf(error).includes("already attached")) throw error;
      await chrome.debugger.detach({ tabId });
      await chrome.debugger.attach({ tabId }, "1.3");
    }
  }
  function attach(link, tab, opener) {
    const ready = Promise.all([swept, leaving.get(tab)]).then(async () => {
      await attachAfresh(tab);
      attachment.isAttached = true;
    });
    const attachment = { tab, link, session: `tab-${++lastSession}`, ready, isAttached: false };
    byTab.set(tab, attachment);
    bySession.set(attachment.session, attachment);
    link.emit({ method: "Rote.attached", params: { tab, opener, session: attachment.session } });
    ready.catch((error) => lose(attachment, `Chrome refused the debugger of tab ${tab}: ${messageOf(error)}`));
    changed();
    return attachment;
  }
  function forget(attachment) {
    if (!isCurrent(attachment)) return false;
    byTab.delete(attachment.tab);
    for (const [session, owner] of bySession) if (owner === attachment) bySession.delete(session);
    changed();
    return true;
  }
  function release(attachment) {
    if (!forget(attachment)) return false;
    const { tab, ready } = attachment;
    const left = ready.then(() => chrome.debugger.detach({ tabId: tab })).catch(() => {
    });
    leaving.set(tab, left);
    void left.then(() => leaving.get(tab) === left && leaving.delete(tab));
    return true;
  }
  function tellClosed(attachment) {
    if (forget(attachment)) attachment.link.emit({ method: "Rote.closed", params: { tab: attachment.tab } });
  }
  async function lose(attachment, what) {
    const { tab, link } = attachment;
    const found = await chrome.tabs.get(tab).catch(() => void 0);
    if (!found) return tellClosed(attachment);
    if (release(attachment)) link.emit({ method: "Rote.lost", params: { tab, message: unavailable(tab, what) } });
  }

  // ts/extension/fence.ts
  var NEW_TAB_MS = 1e3;
  var fences = /* @__PURE__ */ new Map();
  var writing = write();
  function setFence(link, allowed) {
    if (allowed) fences.set(link, allowed);
  }
  async function write() {
    const rules = [];
    const excludedTabIds = (await chrome.tabs.query({})).map(({ id }) => id ?? -1).concat(chrome.tabs.TAB_ID_NONE);
    const resourceTypes = Object.values(chrome.declarativeNetRequest.ResourceType);
    for (const [link, allowed] of fences) {
      if (!link.isOpen) fences.delete(link);
      if (!attachments().some((attachment) => attachment.link === link)) continue;
      const scope = { excludedTabIds, resourceTypes, initiatorDomains: allowed.map(({ domain }) => domain) };
      rules.push({ priority: 1, action: { type: "block" }, condition: scope });
      for (const { expression } of allowed) {
        rules.push({ priority: 2, action: { type: "allow" }, condition: { ...scope, regexFilter: expression } });
      }
    }
    const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
    const addRules = rules.map((rule, index) => ({ ...rule, id: index + 1 }));
    await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
  }
  async function refence(link) {
    if (link ? !fences.has(link) : fences.size === 0) return;
    writing = writing.then(write, write);
    await writing;
  }

  // ts/extension/link.ts
  var GREETING_MS = 1e4;
  var SILENCE_MS = 3e4;
  var encode = (text) => new TextEncoder().encode(text);
  var toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  var fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  function browserName() {
    return /(?:Edg|OPR)\/\d+/.exec(navigator.userAgent)?.[0] ?? /Chrome\/\d+/.exec(navigator.userAgent)?.[0] ?? "Chrome";
  }
  var Link = class {
    constructor(port, token, listener) {
      this.port = port;
      this.#listener = listener;
      this.#socket = new WebSocket(`ws://127.0.0.1:${port}/`);
      this.#socket.onclose = ({ code }) => this.#end(code);
      this.#expectWithin(GREETING_MS);
      this.#greet(token).catch(() => this.close());
    }
    port;
    /** Set once Rote has proved the token and accepted the extension. */
    process;
    isOpen = true;
    #wantsVisits = false;
    #socket;
    #listener;
    #waiting = /* @__PURE__ */ new Map();
    #lastId = 0;
    #silence;
    /** Takes effect at once, without waiting for Rote's word. */
    close(code = 1e3) {
      this.#socket.close(code);
      this.#end(code);
    }
    /** Sends an answer or an event of the debugger. */
    emit(message) {
      this.#send(FOR.debugger + JSON.stringify(message));
    }
    /** Tells of a page that has loaded, if Rote has asked for that. */
    visited(visit) {
      if (this.#wantsVisits) this.#send(FOR.bridge + JSON.stringify({ method: "visited", params: visit }));
    }
    ask(method, params) {
      const id = ++this.#lastId;
      this.#send(FOR.bridge + JSON.stringify({ id, method, params }));
      return new Promise((resolve) => this.#waiting.set(id, resolve));
    }
    #send(text) {
      if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
    }
    #expectWithin(ms) {
      clearTimeout(this.#silence);
      this.#silence = setTimeout(() => this.close(), ms);
    }
    #next() {
      return new Promise((resolve) => {
        this.#socket.onmessage = ({ data }) => resolve(String(data));
      });
    }
    /** The other half of greet in internal/bridge. Whatever listens on the port gets no command run until it is through. */
    async #greet(token) {
      const theirs = String(JSON.parse(await this.#next()).nonce);
      const ours = crypto.randomUUID();
      const algorithm = { name: "HMAC", hash: "SHA-256" };
      const key = await crypto.subtle.importKey("raw", encode(token), algorithm, false, ["sign", "verify"]);
      const claim = (side) => encode(`${side} ${this.port} ${theirs} ${ours}`);
      const signed = await crypto.subtle.sign("HMAC", key, claim("extension"));
      this.#send(JSON.stringify({ nonce: ours, proof: toHex(new Uint8Array(signed)) }));
      const { proof, pid, command, lasting, methods } = JSON.parse(await this.#next());
      if (!await crypto.subtle.verify("HMAC", key, fromHex(proof), claim("rote"))) return this.close();
      this.#socket.onmessage = ({ data }) => {
        if (!this.isOpen) return;
        if (!this.process) {
          this.process = { pid, command, lasting, methods, isPanels: methods.includes("presence") };
          this.#listener.linked(this);
        }
        this.#receive(String(data), pid);
      };
      this.#send(JSON.stringify({ build: BUILD, browser: browserName() }));
    }
    #receive(text, pid) {
      if (text[0] === FOR.debugger) {
        this.#listener.command(this, text.slice(1));
      } else if (text[0] === FOR.beat) {
        this.#expectWithin(SILENCE_MS);
        this.#send(FOR.beat);
      } else if (text[0] === FOR.bridge) {
        const { id, method, params, result, error } = JSON.parse(text.slice(1));
        if (method === "visits") this.#wantsVisits = params === true;
        else if (method) this.#listener.notice({ method, params, pid });
        this.#waiting.get(id)?.({ result, error });
        this.#waiting.delete(id);
      }
    }
    #end(code) {
      if (!this.isOpen) return;
      this.isOpen = false;
      clearTimeout(this.#silence);
      const error = { code: "DISCONNECTED", message: "the link to Rote was cut before it answered" };
      for (const resolve of this.#waiting.values()) resolve({ error });
      this.#listener.ended(this, code);
    }
  };

  // ts/extension/settings.ts
  var loadSettings = () => chrome.storage.local.get({ access: false, token: "" });

  // ts/extension/links.ts
  var ROUND_MS = 400;
  var REFUSED_MS = 1200;
  var MAX_LINKS = 128;
  var REFUSALS = {
    [CLOSE.wrongToken]: "wrongToken",
    [CLOSE.otherBuild]: "otherBuild",
    [CLOSE.taken]: "taken"
  };
  async function readFile(name) {
    try {
      return await (await fetch(name, { cache: "no-store" })).json();
    } catch {
      return void 0;
    }
  }
  async function readAddress() {
    const [, port, id] = /@(\d{1,5})\/(\w+)$/.exec((await loadSettings()).token) ?? [];
    return id ? { port: Number(port), id, home: "the home that the token is of" } : readFile("link.json");
  }
  async function findPorts() {
    const address = await readAddress();
    if (!address) return [];
    try {
      const options = { method: "POST", redirect: "error", signal: AbortSignal.timeout(2e3) };
      const ports = await (await fetch(`http://127.0.0.1:${address.port}/${address.id}`, options)).json();
      const isPort = (port) => Number.isInteger(port) && Number(port) > 0 && Number(port) < 65536;
      return ports.filter(isPort).slice(0, MAX_LINKS);
    } catch {
      return [];
    }
  }
  var Links = class {
    #listener;
    #changed;
    #byPort = /* @__PURE__ */ new Map();
    #refused = /* @__PURE__ */ new Map();
    #settings = { access: false, token: "" };
    #isLooking = false;
    #stopped = [];
    /** A stop outlasts the worker, but not the browser. */
    #restored = chrome.storage.session.get({ stopped: [] }).then(({ stopped }) => {
      this.#stopped = stopped;
    });
    #ports = [];
    constructor(listener, changed3) {
      this.#changed = changed3;
      this.#listener = {
        ...listener,
        linked: (link) => {
          this.#refused.delete(link.port);
          listener.linked(link);
          changed3();
        },
        ended: (link, code) => {
          this.#byPort.delete(link.port);
          if (!link.process || REFUSALS[code]) this.#refused.set(link.port, { status: REFUSALS[code], at: Date.now() });
          listener.ended(link, code);
          changed3();
        }
      };
    }
    /** The links that have been made, oldest first. */
    get all() {
      return [...this.#byPort.values()].filter((link) => link.process);
    }
    get status() {
      if (!this.#settings.access) return "off";
      if (!this.#settings.token) return "noToken";
      if (this.all.length > 0) return "linked";
      return [...this.#refused.values()].find(({ status }) => status)?.status ?? "searching";
    }
    get stopped() {
      return this.isWanted ? this.#stopped.filter(({ port }) => this.#ports.includes(port)) : [];
    }
    /** Cuts a link, and keeps it cut. */
    stop(link) {
      if (!link.process || !link.isOpen) return;
      this.#setStopped([...this.#stopped, { port: link.port, pid: link.process.pid, command: link.process.command }]);
      link.close(CLOSE.stopped);
    }
    allow(port) {
      this.#setStopped(this.#stopped.filter((each) => each.port !== port));
    }
    #setStopped(stopped) {
      this.#stopped = stopped;
      void chrome.storage.session.set({ stopped });
      this.#changed();
    }
    get isWanted() {
      return this.#settings.access && this.#settings.token !== "";
    }
    apply(settings) {
      const before = this.#settings;
      this.#settings = settings;
      if (!settings.access || settings.token !== before.token) {
        for (const link of [...this.#byPort.values()]) link.close(settings.access ? void 0 : CLOSE.switchedOff);
        this.#refused.clear();
      }
      this.#changed();
      void this.#look();
    }
    async ask({ method, params, pid }) {
      const linked = this.all.filter(({ process }) => pid === void 0 || process?.pid === pid);
      const able = linked.filter(({ process }) => process?.methods.includes(method));
      const link = able.find(({ process }) => process?.lasting) ?? able[0] ?? linked[0];
      if (link) return link.ask(method, params);
      const message = pid === void 0 ? "no Rote is linked; start one with `rote serve`" : "that Rote is not linked";
      return { error: { code: "DISCONNECTED", message } };
    }
    async #look() {
      if (this.#isLooking) return;
      this.#isLooking = true;
      await this.#restored;
      while (this.isWanted) {
        const open = new Set(this.#byPort.keys());
        const ports = await findPorts();
        const isDifferent = String(ports) !== String(this.#ports);
        this.#ports = ports;
        if (isDifferent) this.#setStopped(this.#stopped.filter(({ port }) => ports.length === 0 || ports.includes(port)));
        for (const port of this.#refused.keys()) {
          if (!ports.includes(port) && this.#refused.delete(port)) this.#changed();
        }
        for (const port of ports) {
          const isDue = Date.now() - (this.#refused.get(port)?.at ?? 0) > REFUSED_MS;
          const isStopped = this.#stopped.some((each) => each.port === port);
          if (this.isWanted && isDue && !isStopped && !open.has(port)) {
            this.#byPort.set(port, new Link(port, this.#settings.token.replace(/@.*/, ""), this.#listener));
          }
        }
        await new Promise((resolve) => setTimeout(resolve, ROUND_MS));
      }
      this.#isLooking = false;
    }
  };

  // ts/extension/downloads.ts
  var CLAIM_MS = 6e4;
  var SLACK_MS = 2e3;
  var claims = /* @__PURE__ */ new Set();
  var told = [];
  var lastId = 0;
  var matching = Promise.resolve();
  function stake(claim) {
    claims.add(claim);
    setTimeout(() => claim.item === void 0 && end(claim, ""), CLAIM_MS);
    review();
  }
  function begin(claim, about) {
    claim.id = ++lastId;
    claim.link.emit({ method: "Rote.downloadBegan", params: { id: claim.id, ...about } });
  }
  function end(claim, path) {
    if (!claims.delete(claim) || claim.id === void 0) return;
    if (claim.item !== void 0 && told.push(claim.item) > 100) told.shift();
    claim.link.emit({ method: "Rote.downloadEnded", params: { id: claim.id, path } });
  }
  function expectFromPopup({ link, tab }, opener, url) {
    stake({ link, tab, opener, url, at: Date.now() });
  }
  function stopExpecting(tab) {
    for (const claim of claims) if (claim.tab === tab && claim.id === void 0) claims.delete(claim);
  }
  function downloadWillBegin({ link, tab }, event) {
    if ([...claims].some((claim2) => claim2.tab === tab && claim2.opener !== void 0 && claim2.id !== void 0)) return;
    stopExpecting(tab);
    const claim = { link, tab, url: event.url, at: Date.now() };
    begin(claim, { name: event.suggestedFilename, frame: event.frameId });
    stake(claim);
  }
  var isSame = (listed, url) => listed === url || url.startsWith("data:") && listed.length > 1e3 && url.startsWith(listed);
  async function match() {
    if (claims.size === 0) return;
    const since = Math.min(...[...claims].map(({ at }) => at)) - SLACK_MS;
    const items = await chrome.downloads.search({ startedAfter: new Date(since).toISOString(), orderBy: ["startTime"] });
    const isFree = ({ id }) => !told.includes(id) && ![...claims].some(({ item }) => item === id);
    for (const claim of claims) {
      const fits = (item2) => isFree(item2) && Date.parse(item2.startTime) >= claim.at - SLACK_MS && (isSame(item2.url, claim.url) || isSame(item2.finalUrl, claim.url));
      const item = items.find((item2) => claim.item === void 0 ? fits(item2) : item2.id === claim.item);
      if (!item) {
        if (claim.item !== void 0) end(claim, "");
        continue;
      }
      claim.item = item.id;
      if (claim.id === void 0 && (item.filename || item.state !== "in_progress")) {
        begin(claim, { name: item.filename.split(/[\\/]/).pop() ?? "", opener: claim.opener });
      }
      if (item.state !== "in_progress") end(claim, item.state === "complete" ? item.filename : "");
    }
  }
  function review() {
    matching = matching.then(match, match);
  }

  // ts/extension/tabs.ts
  var BLANK = "about:blank";
  var CLEAR_MS = 1e4;
  async function find(id) {
    const tab = await chrome.tabs.get(id).catch(() => void 0);
    if (!tab) throw new Fault("TAB_NOT_FOUND", `there is no tab ${id}: it was closed, or the browser was restarted`);
    return tab;
  }
  var exists = (id) => chrome.tabs.get(id).then(Boolean, () => false);
  var addressOf = (tab) => tab.url || tab.pendingUrl || BLANK;
  var mayAttach = (url) => /^(?:(?:blob:)?https?:\/\/|about:blank)/.test(url);
  async function list() {
    const [all, [front]] = await Promise.all([
      chrome.tabs.query({}),
      chrome.tabs.query({ active: true, lastFocusedWindow: true })
    ]);
    return all.map((tab) => ({ id: tab.id ?? -1, windowId: tab.windowId, url: addressOf(tab), title: tab.title })).filter(({ id }) => id >= 0).map((tab) => ({ ...tab, front: tab.id === front?.id })).sort((a, b) => a.id - b.id);
  }
  async function create(link) {
    const tab = await chrome.tabs.create({ url: BLANK, active: false }).catch(async () => {
      return (await chrome.windows.create({ url: BLANK, focused: false }))?.tabs?.[0];
    });
    if (tab?.id === void 0) throw new Fault("TAB_NOT_FOUND", "Chrome opened no tab; try again");
    await refence(link);
    return { tab: tab.id };
  }
  async function attachTo(link, { tab }) {
    if (!attachmentOf(tab)) {
      const found = await find(tab);
      if (!mayAttach(addressOf(found))) {
        const scheme = addressOf(found).split(":")[0];
        const message = `tab ${tab} shows a ${scheme}: page, and Rote works only on http and https pages; navigate to one`;
        throw new Fault("RESTRICTED_PAGE", message);
      }
      if (found.discarded || found.status === "unloaded") await chrome.tabs.reload(tab);
    }
    checkOwner(link, tab);
    if (!link.isOpen) return;
    const { ready } = attachmentOf(tab) ?? attach(link, tab);
    await ready.catch((error) => {
      const message = unavailable(tab, `Chrome refused the debugger of tab ${tab}: ${messageOf(error)}`);
      throw new Fault("DEBUGGER_UNAVAILABLE", message);
    });
    await refence(link);
  }
  function letGo(link, { tab }) {
    const attachment = attachmentOf(tab);
    if (attachment?.link === link) release(attachment);
  }
  async function activate(link, { tab, focusWindow }) {
    const { windowId } = await find(tab);
    checkOwner(link, tab);
    await chrome.tabs.update(tab, { active: true });
    if (!focusWindow) return;
    const { state } = await chrome.windows.get(windowId);
    await chrome.windows.update(windowId, state === "minimized" ? { focused: true, state: "normal" } : { focused: true });
  }
  async function close(link, { tab }) {
    const found = await find(tab);
    checkOwner(link, tab);
    const send = (method, params = {}) => void chrome.debugger.sendCommand({ tabId: tab }, method, params).catch(() => {
    });
    if (!attachmentOf(tab) && link.isOpen && mayAttach(addressOf(found)) && !found.discarded) {
      await attach(link, tab).ready.catch(() => {
      });
      send("Page.enable");
    }
    const onEvent2 = (source, method, params) => {
      if (source.tabId !== tab || method !== "Page.javascriptDialogOpening") return;
      send("Page.handleJavaScriptDialog", { accept: params?.type === "beforeunload" });
    };
    chrome.debugger.onEvent.addListener(onEvent2);
    send("Page.handleJavaScriptDialog", { accept: false });
    const failure = await chrome.tabs.remove(tab).catch(messageOf);
    chrome.debugger.onEvent.removeListener(onEvent2);
    if (failure && await exists(tab)) throw new Fault("CONFLICT", `Chrome would not close tab ${tab}: ${failure}`);
    const attachment = attachmentOf(tab);
    if (attachment) tellClosed(attachment);
    else link.emit({ method: "Rote.closed", params: { tab } });
  }
  async function clear(link, { tab }) {
    await find(tab);
    checkOwner(link, tab);
    letGo(link, { tab });
    await chrome.tabs.update(tab, { url: BLANK });
    await untilBlank(tab);
  }
  async function untilBlank(tab) {
    for (const end2 = Date.now() + CLEAR_MS; Date.now() < end2; ) {
      const { url, status } = await find(tab);
      if (url === BLANK && status === "complete") return;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    throw new Fault("TIMEOUT", `tab ${tab} would not leave its page; open another tab`);
  }

  // ts/extension/upload.ts
  var PIECE_CHARS = 4 << 20;
  function makeParts(count) {
    return Array.from({ length: count }, () => []);
  }
  function addPart(parts, index, data) {
    const text = atob(data);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    parts[index]?.push(new Blob([bytes]));
  }
  function fill(parts, files) {
    const transfer = new DataTransfer();
    for (const [index, { name, type, modified }] of files.entries()) {
      transfer.items.add(new File(parts[index] ?? [], name, { type, lastModified: modified }));
    }
    this.files = transfer.files;
    this.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    this.dispatchEvent(new Event("change", { bubbles: true }));
  }
  async function setFiles(send, { input, files }) {
    const call = async (run2, ...args) => {
      const params = { objectId: input, functionDeclaration: String(run2), arguments: args };
      const { result, exceptionDetails } = await send("Runtime.callFunctionOn", params);
      if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
      return { objectId: result.objectId };
    };
    const parts = await call(makeParts, { value: files.length });
    try {
      for (const [index, { data }] of files.entries()) {
        for (let at = 0; at < data.length; at += PIECE_CHARS) {
          await call(addPart, parts, { value: index }, { value: data.slice(at, at + PIECE_CHARS) });
        }
      }
      await call(fill, parts, { value: files.map(({ name, type, modified }) => ({ name, type, modified })) });
    } finally {
      send("Runtime.releaseObject", parts).catch(() => {
      });
    }
  }

  // ts/extension/relay.ts
  var BROWSER = {
    "Rote.start": (link, { allowed }) => setFence(link, allowed),
    "Rote.tabs": list,
    "Rote.newTab": create,
    "Rote.attach": attachTo,
    "Rote.release": letGo,
    "Rote.activate": activate,
    "Rote.close": close,
    "Rote.clear": clear
  };
  var GONE = /^(Detached while handling command|Debugger is not attached|No tab with given id|Cannot access)/;
  var LEAVING = /* @__PURE__ */ new Set(["Page.navigate", "Page.reload", "Page.navigateToHistoryEntry"]);
  var stuck = /* @__PURE__ */ new WeakSet();
  function refusalOf(error) {
    if (error instanceof Fault) return { message: error.message, fault: error.code };
    try {
      return { message: String(JSON.parse(messageOf(error)).message) };
    } catch {
      return { message: messageOf(error) };
    }
  }
  function inTab(attachment, { sessionId, method, params }) {
    const target = { tabId: attachment.tab, sessionId: sessionId === attachment.session ? void 0 : sessionId };
    const send = (method2, params2) => (
      // A command that waited must not reach the tab's next owner.
      isCurrent(attachment) ? chrome.debugger.sendCommand(target, method2, { ...params2 }) : Promise.reject()
    );
    return attachment.ready.then(() => {
      if (method === "Rote.setFiles") return setFiles(send, params);
      if (method === "Runtime.terminateExecution") return void stuck.add(attachment);
      if (LEAVING.has(method) && stuck.delete(attachment)) return leaveStuck(attachment.tab, send, method, params);
      return send(method, params);
    });
  }
  async function leaveStuck(tab, send, method, params) {
    const { url } = await chrome.tabs.get(tab);
    await send("Page.navigate", { url: "about:blank" });
    await untilBlank(tab);
    return method === "Page.reload" ? send("Page.navigate", { url }) : send(method, params);
  }
  async function run(link, text) {
    const command = JSON.parse(text);
    const { id, sessionId, method, params } = command;
    const attachment = sessionId === void 0 ? void 0 : attachmentOfSession(sessionId);
    try {
      let result;
      if (attachment?.link === link) result = await inTab(attachment, command);
      else if (sessionId !== void 0) return;
      else if (BROWSER[method]) result = await BROWSER[method](link, params);
      else throw new Error("the extension has no such command");
      link.emit({ id, result: result ?? {} });
    } catch (error) {
      if (attachment && GONE.test(messageOf(error))) await lose(attachment, takenFrom(attachment.tab));
      if (!attachment || isCurrent(attachment)) link.emit({ id, error: refusalOf(error) });
    }
  }
  var takenFrom = (tab) => `Chrome took the debugger away from tab ${tab}`;
  var isOwn = (url) => url.startsWith(`${location.origin}/`);
  function withdraw(attachment) {
    const { tab, link } = attachment;
    const message = `tab ${tab} has gone to a page of Rote's extension, which is for the user alone`;
    if (release(attachment)) link.emit({ method: "Rote.lost", params: { tab, message } });
  }
  function onEvent(source, method, params) {
    const attachment = attachmentOf(source.tabId);
    if (!attachment?.isAttached) return;
    if (method === "Page.frameNavigated" && isOwn(params.frame.url)) {
      withdraw(attachment);
      return;
    }
    if (method === "Target.attachedToTarget" || method === "Target.detachedFromTarget") {
      noteChild(attachment, params.sessionId, method === "Target.attachedToTarget");
    }
    attachment.link.emit({ sessionId: source.sessionId ?? attachment.session, method, params });
    if (method === "Page.downloadWillBegin") downloadWillBegin(attachment, params);
  }
  function listen() {
    chrome.debugger.onEvent.addListener(onEvent);
    chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
      const attachment = attachmentOf(tabId);
      if (reason === "canceled_by_user") attachment?.link.close();
      else if (attachment) void lose(attachment, takenFrom(attachment.tab));
    });
    chrome.tabs.onRemoved.addListener((tab) => {
      const attachment = attachmentOf(tab);
      if (attachment) tellClosed(attachment);
    });
    chrome.tabs.onCreated.addListener(() => void setTimeout(refence, NEW_TAB_MS));
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
      const opener = attachmentOf(sourceTabId);
      if (!opener || attachmentOf(tabId) || !mayAttach(url || "about:blank")) return;
      expectFromPopup(attach(opener.link, tabId, sourceTabId), sourceTabId, url);
    });
    chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => frameId === 0 && stopExpecting(tabId));
    chrome.downloads.onCreated.addListener(review);
    chrome.downloads.onChanged.addListener(review);
    chrome.downloads.onErased.addListener(review);
  }

  // ts/extension/worker.ts
  var WAKE_SECONDS = 3;
  var STOP_MS = 1e3;
  var pages = /* @__PURE__ */ new Set();
  var showing = Promise.resolve();
  var links = new Links(
    {
      linked: () => {
      },
      command: (link, text) => void run(link, text),
      notice: (notice) => tell({ notice }),
      ended: (link) => {
        for (const attachment of attachments()) if (attachment.link === link) release(attachment);
      }
    },
    changed2
  );
  function tell(news) {
    for (const page of pages) page.postMessage(news);
  }
  async function drivenTabs() {
    const open = await chrome.tabs.query({});
    return open.flatMap(({ id = -1, title = "", url = "" }) => {
      const by = attachmentOf(id)?.link.process;
      return by ? [{ id, title, url, pid: by.pid, command: by.command, isPanels: by.isPanels }] : [];
    });
  }
  async function currentState() {
    const [address, manifest, driven] = await Promise.all([
      readAddress(),
      readFile("manifest.json"),
      drivenTabs()
    ]);
    return {
      status: links.status,
      build: BUILD,
      buildOnDisk: manifest?.version_name ?? BUILD,
      home: address?.home ?? "",
      processes: links.all.flatMap(({ process }) => process ?? []),
      driven,
      stopped: links.stopped
    };
  }
  async function show() {
    await chrome.action.setBadgeText({ text: String(attachments().length || "") });
    if (pages.size > 0) tell({ state: await currentState() });
  }
  function changed2() {
    showing = showing.then(show, show);
  }
  async function applySettings() {
    links.apply(await loadSettings());
    if (links.isWanted) await chrome.alarms.create("wake", { periodInMinutes: WAKE_SECONDS / 60 });
    else await chrome.alarms.clear("wake");
  }
  async function stopDriving(tab) {
    const link = attachmentOf(tab)?.link;
    if (!link?.process) return;
    const { pid, isPanels } = link.process;
    const stopping = links.ask({ method: "stopAll", params: { ofHost: !isPanels }, pid });
    const hasAnswered = await Promise.race([stopping, new Promise((resolve) => setTimeout(resolve, STOP_MS))]);
    if (!isPanels) links.stop(link);
    else if (!hasAnswered) link.close();
  }
  async function answerPage(request) {
    if (request.method === LOCAL.stop) await stopDriving(Number(request.params));
    else if (request.method === LOCAL.allow) links.allow(Number(request.params));
    else return links.ask(request);
    return {};
  }
  var isOwnPage = (sender) => sender?.origin === location.origin && !attachmentOf(sender.tab?.id);
  var started = applySettings();
  listen();
  onAttachmentsChanged(() => {
    changed2();
    void refence();
  });
  chrome.storage.local.onChanged.addListener(applySettings);
  chrome.runtime.onStartup.addListener(() => {
  });
  chrome.alarms.onAlarm.addListener(() => {
  });
  void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
  chrome.tabs.onUpdated.addListener((tab, { title, url }) => attachmentOf(tab) && (title || url) && changed2());
  chrome.webNavigation.onCompleted.addListener(
    ({ tabId: tab, url, frameType, documentLifecycle }) => {
      if (frameType !== "outermost_frame" || documentLifecycle !== "active") return;
      for (const link of links.all) link.visited({ tab, url, driven: attachmentOf(tab) !== void 0 });
    },
    { url: [{ schemes: ["http", "https"] }] }
  );
  chrome.runtime.onConnect.addListener(async (page) => {
    if (!isOwnPage(page.sender)) return page.disconnect();
    let isOpen = true;
    page.onDisconnect.addListener(() => {
      isOpen = false;
      pages.delete(page);
    });
    await started;
    if (isOpen) pages.add(page);
    changed2();
  });
  chrome.runtime.onMessage.addListener((request, sender, answer) => {
    if (!isOwnPage(sender)) return false;
    void answerPage(request).then(answer);
    return true;
  });
})();
