// What Rote asks about tabs, in the place of the browser's own session. internal/browser/extension.go is the caller.
import { attach, attachmentOf, checkOwner, release, tellClosed, unavailable } from "./attachments";
import { refence } from "./fence";
import type { Link } from "./link";
import { Fault, messageOf } from "./protocol";

interface Params {
  tab: number;
  focusWindow?: boolean;
}

const BLANK = "about:blank";
const CLEAR_MS = 10_000;

async function find(id: number): Promise<chrome.tabs.Tab> {
  const tab = await chrome.tabs.get(id).catch(() => undefined);
  if (!tab) throw new Fault("TAB_NOT_FOUND", `there is no tab ${id}: it was closed, or the browser was restarted`);
  return tab;
}

const exists = (id: number): Promise<boolean> => chrome.tabs.get(id).then(Boolean, () => false);

const addressOf = (tab: chrome.tabs.Tab): string => tab.url || tab.pendingUrl || BLANK;

/** Chrome would allow files, and this extension's own pages, where the token is. */
export const mayAttach = (url: string): boolean => /^(?:(?:blob:)?https?:\/\/|about:blank)/.test(url);

export async function list() {
  const [all, [front]] = await Promise.all([
    chrome.tabs.query({}),
    chrome.tabs.query({ active: true, lastFocusedWindow: true }),
  ]);
  return all
    .map((tab) => ({ id: tab.id ?? -1, windowId: tab.windowId, url: addressOf(tab), title: tab.title }))
    .filter(({ id }) => id >= 0)
    .map((tab) => ({ ...tab, front: tab.id === front?.id }))
    .sort((a, b) => a.id - b.id);
}

/** In the background, or what the user is typing would go into Rote's page. */
export async function create(link: Link) {
  const tab = await chrome.tabs.create({ url: BLANK, active: false }).catch(async () => {
    // Chrome may be running with no window.
    return (await chrome.windows.create({ url: BLANK, focused: false }))?.tabs?.[0];
  });
  if (tab?.id === undefined) throw new Fault("TAB_NOT_FOUND", "Chrome opened no tab; try again");
  await refence(link);
  return { tab: tab.id };
}

export async function attachTo(link: Link, { tab }: Params): Promise<void> {
  if (!attachmentOf(tab)) {
    const found = await find(tab);
    if (!mayAttach(addressOf(found))) {
      const scheme = addressOf(found).split(":")[0];
      const message = `tab ${tab} shows a ${scheme}: page, and Rote works only on http and https pages; navigate to one`;
      throw new Fault("RESTRICTED_PAGE", message);
    }
    // A tab that Chrome has put to sleep has no page.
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

export function letGo(link: Link, { tab }: Params): void {
  const attachment = attachmentOf(tab);
  if (attachment?.link === link) release(attachment);
}

export async function activate(link: Link, { tab, focusWindow }: Params): Promise<void> {
  const { windowId } = await find(tab);
  checkOwner(link, tab);
  await chrome.tabs.update(tab, { active: true });
  if (!focusWindow) return;
  const { state } = await chrome.windows.get(windowId);
  await chrome.windows.update(windowId, state === "minimized" ? { focused: true, state: "normal" } : { focused: true });
}

export async function close(link: Link, { tab }: Params): Promise<void> {
  const found = await find(tab);
  checkOwner(link, tab);
  const send = (method: string, params = {}) =>
    void chrome.debugger.sendCommand({ tabId: tab }, method, params).catch(() => {});
  // Only the debugger can answer the page's question whether it may be left.
  if (!attachmentOf(tab) && link.isOpen && mayAttach(addressOf(found)) && !found.discarded) {
    await attach(link, tab).ready.catch(() => {});
    send("Page.enable");
  }
  const onEvent = (source: chrome.debugger.Debuggee, method: string, params?: { type?: string }): void => {
    if (source.tabId !== tab || method !== "Page.javascriptDialogOpening") return;
    send("Page.handleJavaScriptDialog", { accept: params?.type === "beforeunload" });
  };
  chrome.debugger.onEvent.addListener(onEvent);
  // A dialog that is open would hold that question up.
  send("Page.handleJavaScriptDialog", { accept: false });
  const failure = await chrome.tabs.remove(tab).catch(messageOf);
  chrome.debugger.onEvent.removeListener(onEvent);
  if (failure && (await exists(tab))) throw new Fault("CONFLICT", `Chrome would not close tab ${tab}: ${failure}`);
  const attachment = attachmentOf(tab);
  if (attachment) tellClosed(attachment);
  else link.emit({ method: "Rote.closed", params: { tab } });
}

/** Puts a blank page in a tab that has crashed, or that shows a page which cannot be attached to. */
export async function clear(link: Link, { tab }: Params): Promise<void> {
  await find(tab);
  checkOwner(link, tab);
  letGo(link, { tab });
  await chrome.tabs.update(tab, { url: BLANK });
  await untilBlank(tab);
}

export async function untilBlank(tab: number): Promise<void> {
  for (const end = Date.now() + CLEAR_MS; Date.now() < end; ) {
    const { url, status } = await find(tab);
    if (url === BLANK && status === "complete") return;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Fault("TIMEOUT", `tab ${tab} would not leave its page; open another tab`);
}
