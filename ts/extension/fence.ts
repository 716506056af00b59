// --allow-origin for popups. Rote fences each tab through its debugger, but an extension cannot hold a new tab back
// until that is attached. So while a fenced process drives a tab, rules of the browser's cover the tabs to come.
import { attachments } from "./attachments";
import type { Link } from "./link";

type Rule = chrome.declarativeNetRequest.Rule;

export interface Origin {
  /** The host, without "*.". */
  domain: string;
  /** Matches the origin's addresses. */
  expression: string;
}

/** By then a popup has the debugger's fence, and any other new tab is the user's. */
export const NEW_TAB_MS = 1000;

const fences = new Map<Link, Origin[]>();
let writing: Promise<unknown> = write();

export function setFence(link: Link, allowed: Origin[] | undefined): void {
  if (allowed) fences.set(link, allowed);
}

async function write(): Promise<void> {
  const rules: Omit<Rule, "id">[] = [];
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

/** Brings the rules up to date, if the link has a fence or, with none given, if any has. */
export async function refence(link?: Link): Promise<void> {
  if (link ? !fences.has(link) : fences.size === 0) return;
  writing = writing.then(write, write);
  await writing;
}
