// The service worker. It keeps nothing across a stop but the settings: Rote hears of a cut link, and it starts afresh.
import { attachmentOf, attachments, onAttachmentsChanged, release } from "./attachments";
import { refence } from "./fence";
import { Links, readAddress, readFile } from "./links";
import { BUILD, type DrivenTab, type News, type Request, type State } from "./protocol";
import { listen, run } from "./relay";
import { loadSettings } from "./settings";

/** The alarm keeps the worker awake, and wakes one that was stopped. Only an unpacked extension may ring this often. */
const WAKE_SECONDS = 3;

const pages = new Set<chrome.runtime.Port>();
let showing = Promise.resolve();

const links = new Links(
  {
    linked: () => {},
    command: (link, text) => void run(link, text),
    notice: (notice) => tell({ notice }),
    ended: (link) => {
      for (const attachment of attachments()) if (attachment.link === link) release(attachment);
    },
  },
  changed,
);

function tell(news: News): void {
  for (const page of pages) page.postMessage(news);
}

async function drivenTabs(): Promise<DrivenTab[]> {
  const open = await chrome.tabs.query({});
  return open.flatMap(({ id = -1, title = "", url = "" }) => {
    const pid = attachmentOf(id)?.link.process?.pid;
    return pid === undefined ? [] : [{ id, title, url, pid }];
  });
}

async function currentState(): Promise<State> {
  const [address, manifest, driven] = await Promise.all([
    readAddress(),
    readFile<{ version_name: string }>("manifest.json"),
    drivenTabs(),
  ]);
  return {
    status: links.status,
    build: BUILD,
    buildOnDisk: manifest?.version_name ?? BUILD,
    home: address?.home ?? "",
    processes: links.all.flatMap(({ process }) => process ?? []),
    driven,
  };
}

async function show(): Promise<void> {
  await chrome.action.setBadgeText({ text: String(attachments().length || "") });
  if (pages.size > 0) tell({ state: await currentState() });
}

function changed(): void {
  showing = showing.then(show, show);
}

async function applySettings(): Promise<void> {
  links.apply(await loadSettings());
  if (links.isWanted) await chrome.alarms.create("wake", { periodInMinutes: WAKE_SECONDS / 60 });
  else await chrome.alarms.clear("wake");
}

/** A script in a web page's tab could send messages too. */
const isOwnPage = (sender: chrome.runtime.MessageSender | undefined): boolean => sender?.origin === location.origin;

const started = applySettings();
listen();
onAttachmentsChanged(() => {
  changed();
  void refence();
});
chrome.storage.local.onChanged.addListener(applySettings);
// Chrome starts the worker for an event only if it has a listener.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.action.onClicked.addListener(() => chrome.runtime.openOptionsPage());
chrome.tabs.onUpdated.addListener((tab, { title, url }) => attachmentOf(tab) && (title || url) && changed());
chrome.webNavigation.onCompleted.addListener(
  ({ tabId: tab, url, frameType, documentLifecycle }) => {
    // A page that Chrome loads ahead of time has not been visited.
    if (frameType !== "outermost_frame" || documentLifecycle !== "active") return;
    for (const link of links.all) link.visited({ tab, url, driven: attachmentOf(tab) !== undefined });
  },
  { url: [{ schemes: ["http", "https"] }] },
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
  changed();
});

chrome.runtime.onMessage.addListener((request: Request, sender, answer) => {
  if (!isOwnPage(sender)) return false;
  void links.ask(request).then(answer);
  return true;
});
