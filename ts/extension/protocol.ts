// What the service worker shares with Rote (internal/bridge) and with the extension's own pages.

/** `rote extension` writes the build in place of this. */
export const BUILD: string = "ROTE_BUILD";

/** The reasons for which one side closes a socket. */
export const CLOSE = { wrongToken: 4001, otherBuild: 4002, taken: 4003, switchedOff: 4004, stopped: 4005 } as const;

/** The first character of a message says whom it is for. */
export const FOR = { debugger: "d", bridge: "b", beat: "h" } as const;

/** An error with one of Rote's codes. Its message is meant for the user. */
export class Fault extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export interface Settings {
  access: boolean;
  token: string;
}

/** The requests of a page that the worker answers itself. Their parameters are a tab's id, and a stopped link's port. */
export const LOCAL = { stop: "extension.stop", allow: "extension.allow" } as const;

/** A Rote process, as one of its links knows it. */
export interface Process {
  pid: number;
  /** Such as "rote mcp". */
  command: string;
  /** Set for `rote serve`. */
  lasting: boolean;
  /** The requests that it answers. */
  methods: string[];
  /** Set for the link that answers the side panel, and runs what that starts. */
  isPanels: boolean;
}

/** A link that the user has cut with Stop, and that is not made again until they allow it. */
export interface Stopped {
  port: number;
  pid: number;
  command: string;
}

export interface DrivenTab {
  id: number;
  title: string;
  url: string;
  pid: number;
  command: string;
  isPanels: boolean;
}

export type Status = "off" | "noToken" | "searching" | "wrongToken" | "otherBuild" | "taken" | "linked";

export interface State {
  status: Status;
  /** The worker's build, and that of the files on disk. They differ until the extension is reloaded. */
  build: string;
  buildOnDisk: string;
  home: string;
  processes: Process[];
  driven: DrivenTab[];
  stopped: Stopped[];
}

export interface Notice {
  method: string;
  params: unknown;
  pid: number;
}

export interface Request {
  method: string;
  params?: unknown;
  /** The process to ask. By default a lasting one that answers the method, or else the one that linked first. */
  pid?: number;
}

export interface Answer {
  result?: unknown;
  error?: { code: string; message: string };
}

/** What the worker sends to a page that watches. */
export type News = { state: State } | { notice: Notice };
