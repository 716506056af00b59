// The service worker. It keeps nothing across a stop but the settings: Rote hears of a cut link, and it starts afresh.
import { attachmentOf, attachments, onAttachmentsChanged, release } from "./attachments";
import { refence } from "./fence";
import { Links, readAddress, readFile } from "./links";
import { type Answer, BUILD, type DrivenTab, LOCAL, type News, type Request, type State } from "./protocol";
import { listen, run } from "./relay";
import { loadSettings } from "./settings";

/** The alarm keeps the worker awake, and wakes one that was stopped. Only an unpacked extension may ring this often. */
const WAKE_SECONDS = 3;

/** How long runs get to stop in good order, before their link is cut. */
const STOP_MS = 1000;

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
    const by = attachmentOf(id)?.link.process;
    return by ? [{ id, title, url, pid: by.pid, command: by.command, isPanels: by.isPanels }] : [];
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
    stopped: links.stopped,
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

/** Ends the runs first, so that their rows say "stopped". Whatever else the process is doing ends with its link. */
async function stopDriving(tab: number): Promise<void> {
  const link = attachmentOf(tab)?.link;
  if (!link?.process) return;
  const { pid, isPanels } = link.process;
  const stopping = links.ask({ method: "stopAll", params: { ofHost: !isPanels }, pid });
  const hasAnswered = await Promise.race([stopping, new Promise((resolve) => setTimeout(resolve, STOP_MS))]);
  if (!isPanels) links.stop(link);
  else if (!hasAnswered) link.close();
}

async function answerPage(request: Request): Promise<Answer> {
  if (request.method === LOCAL.stop) await stopDriving(Number(request.params));
  else if (request.method === LOCAL.allow) links.allow(Number(request.params));
  else return links.ask(request);
  return {};
}

/** A script in a web page's tab could send messages too. And what a driven tab says is not the user's word. */
const isOwnPage = (sender: chrome.runtime.MessageSender | undefined): boolean =>
  sender?.origin === location.origin && !attachmentOf(sender.tab?.id);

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
void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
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
  void answerPage(request).then(answer);
  return true;
});
