// One socket to one Rote process.
import { type Answer, BUILD, FOR, type Notice, type Process } from "./protocol";

const GREETING_MS = 10_000;
/** Rote sends a beat every 5 seconds. One that is silent for this long is suspended, and must not keep its tabs. */
const SILENCE_MS = 30_000;

export interface Listener {
  linked(link: Link): void;
  command(link: Link, text: string): void;
  notice(notice: Notice): void;
  /** Called once, whether or not the link was ever made. */
  ended(link: Link, code: number): void;
}

const encode = (text: string) => new TextEncoder().encode(text);
const toHex = (bytes: Uint8Array): string => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

function browserName(): string {
  return /(?:Edg|OPR)\/\d+/.exec(navigator.userAgent)?.[0] ?? /Chrome\/\d+/.exec(navigator.userAgent)?.[0] ?? "Chrome";
}

export class Link {
  /** Set once Rote has proved the token and accepted the extension. */
  process: Process | undefined;
  isOpen = true;
  #wantsVisits = false;

  readonly #socket: WebSocket;
  readonly #listener: Listener;
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastId = 0;
  #silence: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly port: number,
    token: string,
    listener: Listener,
  ) {
    this.#listener = listener;
    this.#socket = new WebSocket(`ws://127.0.0.1:${port}/`);
    this.#socket.onclose = ({ code }) => this.#end(code);
    this.#expectWithin(GREETING_MS);
    this.#greet(token).catch(() => this.close());
  }

  /** Takes effect at once, without waiting for Rote's word. */
  close(code = 1000): void {
    this.#socket.close(code);
    this.#end(code);
  }

  /** Sends an answer or an event of the debugger. */
  emit(message: object): void {
    this.#send(FOR.debugger + JSON.stringify(message));
  }

  /** Tells of a page that has loaded, if Rote has asked for that. */
  visited(visit: { tab: number; url: string; driven: boolean }): void {
    if (this.#wantsVisits) this.#send(FOR.bridge + JSON.stringify({ method: "visited", params: visit }));
  }

  ask(method: string, params: unknown): Promise<Answer> {
    const id = ++this.#lastId;
    this.#send(FOR.bridge + JSON.stringify({ id, method, params }));
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #send(text: string): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
  }

  #expectWithin(ms: number): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.close(), ms);
  }

  #next(): Promise<string> {
    return new Promise((resolve) => {
      this.#socket.onmessage = ({ data }) => resolve(String(data));
    });
  }

  /** The other half of greet in internal/bridge. Whatever listens on the port gets no command run until it is through. */
  async #greet(token: string): Promise<void> {
    const theirs = String(JSON.parse(await this.#next()).nonce);
    const ours = crypto.randomUUID();
    const algorithm = { name: "HMAC", hash: "SHA-256" };
    const key = await crypto.subtle.importKey("raw", encode(token), algorithm, false, ["sign", "verify"]);
    const claim = (side: string) => encode(`${side} ${this.port} ${theirs} ${ours}`);
    const signed = await crypto.subtle.sign("HMAC", key, claim("extension"));
    this.#send(JSON.stringify({ nonce: ours, proof: toHex(new Uint8Array(signed)) }));

    const { proof, pid, command, lasting, methods }: Process & { proof: string } = JSON.parse(await this.#next());
    if (!(await crypto.subtle.verify("HMAC", key, fromHex(proof), claim("rote")))) return this.close();
    this.#socket.onmessage = ({ data }) => {
      if (!this.isOpen) return;
      if (!this.process) {
        this.process = { pid, command, lasting, methods, isPanels: methods.includes("presence") };
        this.#listener.linked(this);
      }
      this.#receive(String(data), pid);
    };
    this.#send(JSON.stringify({ build: BUILD, browser: browserName() }));
  }

  #receive(text: string, pid: number): void {
    if (text[0] === FOR.debugger) {
      this.#listener.command(this, text.slice(1));
    } else if (text[0] === FOR.beat) {
      this.#expectWithin(SILENCE_MS);
      this.#send(FOR.beat);
    } else if (text[0] === FOR.bridge) {
      const { id, method, params, result, error } = JSON.parse(text.slice(1));
      if (method === "visits") this.#wantsVisits = params === true;
      else if (method) this.#listener.notice({ method, params, pid });
      this.#waiting.get(id)?.({ result, error });
      this.#waiting.delete(id);
    }
  }

  #end(code: number): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    clearTimeout(this.#silence);
    const error = { code: "DISCONNECTED", message: "the link to Rote was cut before it answered" };
    for (const resolve of this.#waiting.values()) resolve({ error });
    this.#listener.ended(this, code);
  }
}
