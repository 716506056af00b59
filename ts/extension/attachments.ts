// The tabs that are being driven. Each belongs to one Rote process, from attaching until letting go.
import type { Link } from "./link";
import { Fault, messageOf } from "./protocol";

export interface Attachment {
  tab: number;
  link: Link;
  /** What Rote calls the tab's own session. The sessions of its frames and workers keep Chrome's names. */
  session: string;
  /** Settles when the debugger is attached. */
  ready: Promise<void>;
  isAttached: boolean;
}

const byTab = new Map<number, Attachment>();
const bySession = new Map<string, Attachment>();
/** The detaching that must end before a tab can be attached again. */
const leaving = new Map<number, Promise<unknown>>();
let lastSession = 0;
let changed = (): void => {};

/** Chrome keeps the attachments of a worker that it has stopped. Detaching fails where they are another's. */
const swept = chrome.debugger
  .getTargets()
  .then((targets) => targets.filter(({ attached, tabId }) => attached && tabId !== undefined))
  .then((targets) => Promise.allSettled(targets.map(({ tabId }) => chrome.debugger.detach({ tabId }))));

export const attachments = (): Attachment[] => [...byTab.values()];
export const attachmentOf = (tab: number | undefined): Attachment | undefined => byTab.get(tab ?? -1);
export const attachmentOfSession = (session: string): Attachment | undefined => bySession.get(session);
export const isCurrent = (attachment: Attachment): boolean => byTab.get(attachment.tab) === attachment;

export function onAttachmentsChanged(listener: () => void): void {
  changed = listener;
}

export function noteChild(attachment: Attachment, session: string, isThere: boolean): void {
  if (isThere) bySession.set(session, attachment);
  else bySession.delete(session);
}

/** Refuses a tab that another process is driving. */
export function checkOwner(link: Link, tab: number): void {
  const owner = byTab.get(tab)?.link;
  if (!owner || owner === link) return;
  const who = `${owner.process?.command} (process ${owner.process?.pid})`;
  throw new Fault("CONFLICT", `tab ${tab} is being driven by ${who}; open another tab, or wait until it lets go`);
}

export const unavailable = (tab: number, what: string): string =>
  `${what.replace(/\.$/, "")}. Another extension's frame in the page, such as a password manager's, does that, and so may another ` +
  `debugger or a policy: close it or reload tab ${tab}, then try again`;

/** While a page holds another extension's frame, Chrome refuses to detach too, so an old session may be left. */
async function attachAfresh(tabId: number): Promise<void> {
  try {
    await chrome.debugger.attach({ tabId }, "1.3");
  } catch (error) {
    if (!messageOf(error).includes("already attached")) throw error;
    await chrome.debugger.detach({ tabId });
    await chrome.debugger.attach({ tabId }, "1.3");
  }
}

/** Rote hears of the session at once, so that its commands are waiting when the debugger is there. */
export function attach(link: Link, tab: number, opener?: number): Attachment {
  const ready = Promise.all([swept, leaving.get(tab)]).then(async () => {
    await attachAfresh(tab);
    attachment.isAttached = true;
  });
  const attachment: Attachment = { tab, link, session: `tab-${++lastSession}`, ready, isAttached: false };
  byTab.set(tab, attachment);
  bySession.set(attachment.session, attachment);
  link.emit({ method: "Rote.attached", params: { tab, opener, session: attachment.session } });
  ready.catch((error) => lose(attachment, `Chrome refused the debugger of tab ${tab}: ${messageOf(error)}`));
  changed();
  return attachment;
}

function forget(attachment: Attachment): boolean {
  if (!isCurrent(attachment)) return false;
  byTab.delete(attachment.tab);
  for (const [session, owner] of bySession) if (owner === attachment) bySession.delete(session);
  changed();
  return true;
}

export function release(attachment: Attachment): boolean {
  if (!forget(attachment)) return false;
  const { tab, ready } = attachment;
  const left = ready.then(() => chrome.debugger.detach({ tabId: tab })).catch(() => {});
  leaving.set(tab, left);
  void left.then(() => leaving.get(tab) === left && leaving.delete(tab));
  return true;
}

export function tellClosed(attachment: Attachment): void {
  if (forget(attachment)) attachment.link.emit({ method: "Rote.closed", params: { tab: attachment.tab } });
}

/** Chrome gives the same reason when a tab closes and when it only ends the session, so the tab is looked for. */
export async function lose(attachment: Attachment, what: string): Promise<void> {
  const { tab, link } = attachment;
  const found = await chrome.tabs.get(tab).catch(() => undefined);
  if (!found) return tellClosed(attachment);
  if (release(attachment)) link.emit({ method: "Rote.lost", params: { tab, message: unavailable(tab, what) } });
}
