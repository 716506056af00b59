// Tells Rote of the downloads of its own tabs, and of no others. The debugger says which tab began one, but not
// where the file went; chrome.downloads says that, but names no tab. The two are matched by address.
import type { Attachment } from "./attachments";
import type { Link } from "./link";

type Item = chrome.downloads.DownloadItem;

interface Claim {
  link: Link;
  tab: number;
  url: string;
  at: number;
  /** Set once Rote has been told. */
  id?: number;
  /** For a new tab, whose page may turn out to be a download before the debugger is there to see it. */
  opener?: number;
  item?: number;
}

/** How long a new tab's address may take to become a download, and how long a begun one may take to be listed. */
const CLAIM_MS = 60_000;
/** How much older than its claim a download may be. */
const SLACK_MS = 2000;

const claims = new Set<Claim>();
/** The downloads that Rote has been told the end of. */
const told: number[] = [];
let lastId = 0;
let matching = Promise.resolve();

function stake(claim: Claim): void {
  claims.add(claim);
  setTimeout(() => claim.item === undefined && end(claim, ""), CLAIM_MS);
  review();
}

function begin(claim: Claim, about: { name: string; frame?: string; opener?: number }): void {
  claim.id = ++lastId;
  claim.link.emit({ method: "Rote.downloadBegan", params: { id: claim.id, ...about } });
}

function end(claim: Claim, path: string): void {
  if (!claims.delete(claim) || claim.id === undefined) return;
  if (claim.item !== undefined && told.push(claim.item) > 100) told.shift();
  claim.link.emit({ method: "Rote.downloadEnded", params: { id: claim.id, path } });
}

export function expectFromPopup({ link, tab }: Attachment, opener: number, url: string): void {
  stake({ link, tab, opener, url, at: Date.now() });
}

/** The tab has a page, or its download has been seen, so its first address is no download to look out for. */
export function stopExpecting(tab: number): void {
  for (const claim of claims) if (claim.tab === tab && claim.id === undefined) claims.delete(claim);
}

export function downloadWillBegin(
  { link, tab }: Attachment,
  event: { frameId: string; url: string; suggestedFilename: string },
): void {
  if ([...claims].some((claim) => claim.tab === tab && claim.opener !== undefined && claim.id !== undefined)) return;
  stopExpecting(tab);
  const claim = { link, tab, url: event.url, at: Date.now() };
  begin(claim, { name: event.suggestedFilename, frame: event.frameId });
  stake(claim);
}

/** Chrome cuts a long data: address short in its list. */
const isSame = (listed: string, url: string): boolean =>
  listed === url || (url.startsWith("data:") && listed.length > 1000 && url.startsWith(listed));

async function match(): Promise<void> {
  if (claims.size === 0) return;
  const since = Math.min(...[...claims].map(({ at }) => at)) - SLACK_MS;
  const items = await chrome.downloads.search({ startedAfter: new Date(since).toISOString(), orderBy: ["startTime"] });
  const isFree = ({ id }: Item) => !told.includes(id) && ![...claims].some(({ item }) => item === id);
  for (const claim of claims) {
    const fits = (item: Item) =>
      isFree(item) &&
      Date.parse(item.startTime) >= claim.at - SLACK_MS &&
      (isSame(item.url, claim.url) || isSame(item.finalUrl, claim.url));
    const item = items.find((item) => (claim.item === undefined ? fits(item) : item.id === claim.item));
    if (!item) {
      if (claim.item !== undefined) end(claim, "");
      continue;
    }
    claim.item = item.id;
    if (claim.id === undefined && (item.filename || item.state !== "in_progress")) {
      begin(claim, { name: item.filename.split(/[\\/]/).pop() ?? "", opener: claim.opener });
    }
    if (item.state !== "in_progress") end(claim, item.state === "complete" ? item.filename : "");
  }
}

/** Called whenever Chrome's list of downloads changes. */
export function review(): void {
  matching = matching.then(match, match);
}
