// Passes the debugger's commands and events between Rote and the tabs that it drives.
import {
  type Attachment,
  attach,
  attachmentOf,
  attachmentOfSession,
  isCurrent,
  lose,
  noteChild,
  release,
  tellClosed,
} from "./attachments";
import { downloadWillBegin, expectFromPopup, review, stopExpecting } from "./downloads";
import { NEW_TAB_MS, type Origin, refence, setFence } from "./fence";
import type { Link } from "./link";
import { Fault, messageOf } from "./protocol";
import * as tabs from "./tabs";
import { type Send, setFiles } from "./upload";

interface Command {
  id: number;
  sessionId?: string;
  method: string;
  params: never;
}

const BROWSER: Record<string, (link: Link, params: never) => unknown> = {
  "Rote.start": (link, { allowed }: { allowed?: Origin[] }) => setFence(link, allowed),
  "Rote.tabs": tabs.list,
  "Rote.newTab": tabs.create,
  "Rote.attach": tabs.attachTo,
  "Rote.release": tabs.letGo,
  "Rote.activate": tabs.activate,
  "Rote.close": tabs.close,
  "Rote.clear": tabs.clear,
};

/** How chrome.debugger, and not the page's end of it, says that a session has gone. */
const GONE = /^(Detached while handling command|Debugger is not attached|No tab with given id|Cannot access)/;

const LEAVING = new Set(["Page.navigate", "Page.reload", "Page.navigateToHistoryEntry"]);
const stuck = new WeakSet<Attachment>();

/** The protocol's own errors come as JSON within the message. */
function refusalOf(error: unknown): { message: string; fault?: string } {
  if (error instanceof Fault) return { message: error.message, fault: error.code };
  try {
    return { message: String(JSON.parse(messageOf(error)).message) };
  } catch {
    return { message: messageOf(error) };
  }
}

function inTab(attachment: Attachment, { sessionId, method, params }: Command): Promise<unknown> {
  const target = { tabId: attachment.tab, sessionId: sessionId === attachment.session ? undefined : sessionId };
  const send = (method: string, params: object) =>
    // A command that waited must not reach the tab's next owner.
    isCurrent(attachment) ? chrome.debugger.sendCommand(target, method, { ...params }) : Promise.reject();
  return attachment.ready.then<unknown>(() => {
    if (method === "Rote.setFiles") return setFiles(send, params);
    if (method === "Runtime.terminateExecution") return void stuck.add(attachment);
    if (LEAVING.has(method) && stuck.delete(attachment)) return leaveStuck(attachment.tab, send, method, params);
    return send(method, params);
  });
}

/**
 * An extension may not end a page's endless script, and the site's next page would wait in the same process.
 * The way through a blank page leads to a new one.
 */
async function leaveStuck(tab: number, send: Send, method: string, params: object): Promise<unknown> {
  const { url } = await chrome.tabs.get(tab);
  await send("Page.navigate", { url: "about:blank" });
  await tabs.untilBlank(tab);
  return method === "Page.reload" ? send("Page.navigate", { url }) : send(method, params);
}

export async function run(link: Link, text: string): Promise<void> {
  const command: Command = JSON.parse(text);
  const { id, sessionId, method, params } = command;
  const attachment = sessionId === undefined ? undefined : attachmentOfSession(sessionId);
  try {
    let result: unknown;
    if (attachment?.link === link) result = await inTab(attachment, command);
    // The word that the session has gone is on its way, and settles the command with the true cause.
    else if (sessionId !== undefined) return;
    else if (BROWSER[method]) result = await BROWSER[method](link, params);
    else throw new Error("the extension has no such command");
    link.emit({ id, result: result ?? {} });
  } catch (error) {
    // Rote tries again after a refusal, so it must not take a lost debugger for one.
    if (attachment && GONE.test(messageOf(error))) await lose(attachment, takenFrom(attachment.tab));
    if (!attachment || isCurrent(attachment)) link.emit({ id, error: refusalOf(error) });
  }
}

const takenFrom = (tab: number): string => `Chrome took the debugger away from tab ${tab}`;

const isOwn = (url: string): boolean => url.startsWith(`${location.origin}/`);

function withdraw(attachment: Attachment): void {
  const { tab, link } = attachment;
  const message = `tab ${tab} has gone to a page of Rote's extension, which is for the user alone`;
  if (release(attachment)) link.emit({ method: "Rote.lost", params: { tab, message } });
}

function onEvent(source: chrome.debugger.DebuggerSession, method: string, params?: object): void {
  const attachment = attachmentOf(source.tabId);
  if (!attachment?.isAttached) return;
  // A tab's history may lead to this extension's own pages, where the token is and a person approves.
  if (method === "Page.frameNavigated" && isOwn((params as { frame: { url: string } }).frame.url)) {
    withdraw(attachment);
    return;
  }
  if (method === "Target.attachedToTarget" || method === "Target.detachedFromTarget") {
    noteChild(attachment, (params as { sessionId: string }).sessionId, method === "Target.attachedToTarget");
  }
  attachment.link.emit({ sessionId: source.sessionId ?? attachment.session, method, params });
  if (method === "Page.downloadWillBegin") downloadWillBegin(attachment, params as never);
}

/** Listeners must be added as the worker starts. */
export function listen(): void {
  chrome.debugger.onEvent.addListener(onEvent);
  chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
    const attachment = attachmentOf(tabId);
    // The user pressed Cancel on Chrome's bar. A run would go on in a new tab, so its link is cut, which ends it.
    if (reason === "canceled_by_user") attachment?.link.close();
    else if (attachment) void lose(attachment, takenFrom(attachment.tab));
  });
  chrome.tabs.onRemoved.addListener((tab) => {
    const attachment = attachmentOf(tab);
    if (attachment) tellClosed(attachment);
  });
  chrome.tabs.onCreated.addListener(() => void setTimeout(refence, NEW_TAB_MS));
  // A tab's openerTabId names the tab that was in front, also for a tab that the user opens.
  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
    const opener = attachmentOf(sourceTabId);
    if (!opener || attachmentOf(tabId) || !tabs.mayAttach(url || "about:blank")) return;
    expectFromPopup(attach(opener.link, tabId, sourceTabId), sourceTabId, url);
  });
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => frameId === 0 && stopExpecting(tabId));
  chrome.downloads.onCreated.addListener(review);
  chrome.downloads.onChanged.addListener(review);
  chrome.downloads.onErased.addListener(review);
}
