// Finds the Rote processes of this extension's home, and keeps a link to each while "AI access" is on.
import { Link, type Listener } from "./link";
import { type Answer, CLOSE, type Request, type Settings, type Status, type Stopped } from "./protocol";
import { loadSettings } from "./settings";

const ROUND_MS = 400;
/** How long a process that refused is left alone, unless the settings change. */
const REFUSED_MS = 1200;
/** A process has two at most. */
const MAX_LINKS = 128;

const REFUSALS: Record<number, Status> = {
  [CLOSE.wrongToken]: "wrongToken",
  [CLOSE.otherBuild]: "otherBuild",
  [CLOSE.taken]: "taken",
};

interface Address {
  port: number;
  id: string;
  home: string;
}

/** Reads one of the extension's files as it is on disk now. */
export async function readFile<T>(name: string): Promise<T | undefined> {
  try {
    return await (await fetch(name, { cache: "no-store" })).json();
  } catch {
    return undefined;
  }
}

/** The folder that Rote writes has its home's address. Any other copy is given it in the token, as TOKEN@PORT/ID. */
export async function readAddress(): Promise<Address | undefined> {
  const [, port, id] = /@(\d{1,5})\/(\w+)$/.exec((await loadSettings()).token) ?? [];
  return id ? { port: Number(port), id, home: "the home that the token is of" } : readFile<Address>("link.json");
}

/** Asks whichever process holds the home's port. Chrome would slow down sockets that fail, but not this. */
async function findPorts(): Promise<number[]> {
  const address = await readAddress();
  if (!address) return [];
  try {
    // A GET would carry no Origin.
    const options = { method: "POST", redirect: "error", signal: AbortSignal.timeout(2000) } as const;
    const ports: unknown[] = await (await fetch(`http://127.0.0.1:${address.port}/${address.id}`, options)).json();
    const isPort = (port: unknown): port is number =>
      Number.isInteger(port) && Number(port) > 0 && Number(port) < 65536;
    return ports.filter(isPort).slice(0, MAX_LINKS);
  } catch {
    return [];
  }
}

export class Links {
  readonly #listener: Listener;
  readonly #changed: () => void;
  readonly #byPort = new Map<number, Link>();
  readonly #refused = new Map<number, { status: Status | undefined; at: number }>();
  #settings: Settings = { access: false, token: "" };
  #isLooking = false;
  #stopped: Stopped[] = [];
  /** A stop outlasts the worker, but not the browser. */
  readonly #restored = chrome.storage.session.get<{ stopped: Stopped[] }>({ stopped: [] }).then(({ stopped }) => {
    this.#stopped = stopped;
  });
  #ports: number[] = [];

  constructor(listener: Listener, changed: () => void) {
    this.#changed = changed;
    this.#listener = {
      ...listener,
      linked: (link) => {
        this.#refused.delete(link.port);
        listener.linked(link);
        changed();
      },
      ended: (link, code) => {
        this.#byPort.delete(link.port);
        if (!link.process || REFUSALS[code]) this.#refused.set(link.port, { status: REFUSALS[code], at: Date.now() });
        listener.ended(link, code);
        changed();
      },
    };
  }

  /** The links that have been made, oldest first. */
  get all(): Link[] {
    return [...this.#byPort.values()].filter((link) => link.process);
  }

  get status(): Status {
    if (!this.#settings.access) return "off";
    if (!this.#settings.token) return "noToken";
    if (this.all.length > 0) return "linked";
    return [...this.#refused.values()].find(({ status }) => status)?.status ?? "searching";
  }

  get stopped(): Stopped[] {
    return this.isWanted ? this.#stopped.filter(({ port }) => this.#ports.includes(port)) : [];
  }

  /** Cuts a link, and keeps it cut. */
  stop(link: Link): void {
    if (!link.process || !link.isOpen) return;
    this.#setStopped([...this.#stopped, { port: link.port, pid: link.process.pid, command: link.process.command }]);
    link.close(CLOSE.stopped);
  }

  allow(port: number): void {
    this.#setStopped(this.#stopped.filter((each) => each.port !== port));
  }

  #setStopped(stopped: Stopped[]): void {
    this.#stopped = stopped;
    void chrome.storage.session.set({ stopped });
    this.#changed();
  }

  get isWanted(): boolean {
    return this.#settings.access && this.#settings.token !== "";
  }

  apply(settings: Settings): void {
    const before = this.#settings;
    this.#settings = settings;
    if (!settings.access || settings.token !== before.token) {
      for (const link of [...this.#byPort.values()]) link.close(settings.access ? undefined : CLOSE.switchedOff);
      this.#refused.clear();
    }
    this.#changed();
    void this.#look();
  }

  async ask({ method, params, pid }: Request): Promise<Answer> {
    const linked = this.all.filter(({ process }) => pid === undefined || process?.pid === pid);
    const able = linked.filter(({ process }) => process?.methods.includes(method));
    const link = able.find(({ process }) => process?.lasting) ?? able[0] ?? linked[0];
    if (link) return link.ask(method, params);
    const message = pid === undefined ? "no Rote is linked; start one with `rote serve`" : "that Rote is not linked";
    return { error: { code: "DISCONNECTED", message } };
  }

  async #look(): Promise<void> {
    if (this.#isLooking) return;
    this.#isLooking = true;
    await this.#restored;
    while (this.isWanted) {
      // A link that ends meanwhile may still be in the list, and Chrome shows each failed socket as an error.
      const open = new Set(this.#byPort.keys());
      const ports = await findPorts();
      const isDifferent = String(ports) !== String(this.#ports);
      this.#ports = ports;
      // No ports at all may only mean that the home's port is changing hands.
      if (isDifferent) this.#setStopped(this.#stopped.filter(({ port }) => ports.length === 0 || ports.includes(port)));
      for (const port of this.#refused.keys()) {
        if (!ports.includes(port) && this.#refused.delete(port)) this.#changed();
      }
      for (const port of ports) {
        const isDue = Date.now() - (this.#refused.get(port)?.at ?? 0) > REFUSED_MS;
        const isStopped = this.#stopped.some((each) => each.port === port);
        if (this.isWanted && isDue && !isStopped && !open.has(port)) {
          this.#byPort.set(port, new Link(port, this.#settings.token.replace(/@.*/, ""), this.#listener));
        }
      }
      await new Promise((resolve) => setTimeout(resolve, ROUND_MS));
    }
    this.#isLooking = false;
  }
}
