// Put into the extension's own pages, or into chrome://extensions, by internal/e2e. It is no part of the extension.
import { ask, watch } from "../client";
import { type Fault, messageOf, type Notice, type State } from "../protocol";

declare const chrome: typeof globalThis.chrome & {
  developerPrivate: {
    updateProfileConfiguration(change: object): Promise<void>;
    updateExtensionConfiguration(change: object): Promise<void>;
    getExtensionInfo(id: string): Promise<Record<"runtimeErrors" | "manifestErrors", { message: string }[]>>;
  };
};

let state: State | undefined;
const notices: Notice[] = [];
if (location.protocol === "chrome-extension:") {
  watch(
    (latest) => {
      state = latest;
    },
    (notice) => notices.push(notice),
  );
}

function labelled(text: string): HTMLInputElement {
  return [...document.querySelectorAll("label")].find((label) => label.textContent === text)?.control as never;
}

// biome-ignore lint/performance/useDomNodeTextContent: what is hidden must be left out
const wordsOf = (element: Element | null): string => (element as HTMLElement).innerText.trim();

/** The middle of the first control that a person could press, and whose words begin so. */
function spot(words: string): [number, number] | undefined {
  const control = [...document.querySelectorAll<HTMLElement>("button:enabled:not([aria-busy]), summary, label")].find(
    (each) => each.checkVisibility() && `${wordsOf(each)}\n`.startsWith(words),
  );
  control?.scrollIntoView({ block: "nearest" });
  const box = control?.getBoundingClientRect();
  return box && [box.x + box.width / 2, box.y + box.height / 2];
}

const probe = {
  spot,
  shown: () => wordsOf(document.body),
  focused: () => wordsOf(document.activeElement),
  count: (selector: string) => document.querySelectorAll(selector).length,
  find: (selector: string) => document.querySelector(selector),
  /** Presses as a script would, and no person. */
  forge: (words: string) => [...document.querySelectorAll("button")].find((each) => wordsOf(each) === words)?.click(),
  front: async () => (await chrome.tabs.query({ active: true, currentWindow: true }))[0]?.url,
  select: (label: string) => {
    labelled(label).focus();
    labelled(label).select();
  },
  press: (label: string) => labelled(label).click(),
  reload: () => void setTimeout(() => document.getElementById("reload")?.click(), 50),
  isChecked: (label: string) => labelled(label).checked,
  text: () => document.body.textContent,
  driven: () => state?.driven.map(({ id }) => id),
  notices: () => notices,
  ask: (method: string, params: unknown) =>
    ask(method, params).catch((error: Fault) => `${error.code}: ${messageOf(error)}`),
  hasFileAccess: () => chrome.extension.isAllowedFileSchemeAccess(),
  openWindow: async (url: string) => (await chrome.windows.create({ url }))?.tabs?.[0]?.id,
  download: (url: string) => chrome.downloads.download({ url }),
  /** Whether this extension has the tab's debugger, as Chrome sees it. */
  isAttached: (tabId: number) =>
    chrome.debugger.sendCommand({ tabId }, "Page.getNavigationHistory").then(
      () => true,
      () => false,
    ),

  // The rest is for chrome://extensions. Only in developer mode does an unpacked extension outlast a reload.
  beDeveloper: () => chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true }),
  denyFiles: async (extensionId: string) => {
    await probe.beDeveloper();
    await chrome.developerPrivate.updateExtensionConfiguration({
      extensionId,
      errorCollection: true,
      fileAccess: false,
    });
  },
  errors: async (extensionId: string) => {
    const { runtimeErrors, manifestErrors } = await chrome.developerPrivate.getExtensionInfo(extensionId);
    return [...runtimeErrors, ...manifestErrors].map(({ message }) => message);
  },
};

Object.assign(globalThis, { probe });
