import type { Settings } from "./protocol";

/** Local storage is not synchronised, so the token stays on this machine. */
export const loadSettings = (): Promise<Settings> => chrome.storage.local.get<Settings>({ access: false, token: "" });

export const saveSettings = (change: Partial<Settings>): Promise<void> => chrome.storage.local.set(change);
