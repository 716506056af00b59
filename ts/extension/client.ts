// How a page of the extension reaches the service worker and, through it, Rote.
import { type Answer, Fault, messageOf, type News, type Notice, type Request, type State } from "./protocol";

const RECONNECT_MS = 250;

/** Tells of the state at once and at each change, and of Rote's notices. It outlasts a stopped worker. */
export function watch(onState: (state: State) => void, onNotice?: (notice: Notice) => void): void {
  const port = chrome.runtime.connect();
  port.onMessage.addListener((news: News) => ("state" in news ? onState(news.state) : onNotice?.(news.notice)));
  port.onDisconnect.addListener(() => {
    // Chrome reports an error that nobody has read.
    void chrome.runtime.lastError;
    setTimeout(() => watch(onState, onNotice), RECONNECT_MS);
  });
}

/** Has a Rote process answer a request. It fails with a Fault, and is never sent twice. */
export async function ask<T>(method: string, params?: unknown, pid?: number): Promise<T> {
  const answer = await chrome.runtime.sendMessage<Request, Answer>({ method, params, pid }).catch((error) => {
    throw new Fault("DISCONNECTED", `the extension was stopped before Rote answered: ${messageOf(error)}`);
  });
  if (answer.error) throw new Fault(answer.error.code, answer.error.message);
  return answer.result as T;
}
