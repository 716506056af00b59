// What the side panel asks of Rote. internal/panel has the same methods and shapes.
import { ask } from "../client";

export const MAX_FILE_BYTES = 32 << 20;

export interface Macro {
  id: string;
  name: string;
  version: number;
  startUrl?: string;
  stepCount: number;
  dataRows: number;
  dataFile?: string;
}

export interface Opened {
  inputs: { name: string; default?: unknown }[];
  steps: string[];
  navigates: boolean;
}

export interface DataFile {
  name: string;
  /** In base64. */
  data: string;
  sheet: string;
  encoding: string;
  delimiter: string;
  headerRow: number;
}

export interface Fit {
  rows: number;
  columns?: { variable: string; name: string; first: string }[];
  notes?: string[];
}

export interface Candidate {
  role: string;
  name: string;
  near?: string;
  tag: string;
  context: string;
  confidence?: number;
  reasons?: string[];
  risky?: boolean;
  locators: object[];
}

export interface Question {
  message: string;
  code: string;
  choices: Record<string, string>;
  target?: string;
  candidates?: Candidate[];
  takesValue?: boolean;
  risky?: boolean;
  keepsTarget?: boolean;
  needsApproval?: boolean;
}

export interface Answer {
  choice: string;
  value?: string;
  target?: object;
  candidate?: number;
}

export interface Run {
  runId: string;
  macro?: string;
  status: "running" | "waiting_user" | "done" | "failed" | "stopped";
  row: number;
  step: number;
  totalRows: number;
  repairs: number;
  needsUser?: Question;
  question: number;
  error?: { message: string };
  notice?: string;
  counts: Record<"done" | "failed" | "skipped" | "unknown", number>;
  rowsWithWarnings?: number;
  rowsLeft?: number;
  dryRun?: boolean;
  canResume: boolean;
  startedAt: string;
}

export interface Row {
  row: number;
  status: string;
  vars: Record<string, string>;
  error?: { message: string };
  warnings?: string[];
  files?: string[];
  /** Set once input has gone to the page. */
  acted?: boolean;
}

export interface Shown {
  element?: Candidate;
  target?: object;
  /** A JPEG in base64. */
  picture?: string;
  isHeadless?: boolean;
}

export type Purpose = "assert" | "extract" | "";

export interface Outcome {
  macro?: string;
  error?: string;
  warnings?: string[];
  needs?: { name: string; origin: string }[];
}

export interface Recording {
  isOn: boolean;
  name: string;
  steps?: string[];
  pointing?: Purpose;
  outcome?: Outcome;
}

export interface Presence {
  runs?: string[];
  recording?: Recording;
}

interface Asked {
  runId: string;
  question: number;
}

interface Methods {
  presence: [object, Presence];
  macros: [object, Macro[]];
  macro: [{ id: string }, Opened];
  inspect: [{ id: string; file: DataFile }, Fit];
  start: [
    { id: string; tab?: number; file?: DataFile; values?: Record<string, string>; isDry: boolean; anew: boolean },
    string,
  ];
  resume: [{ runId: string; tab?: number; failed: boolean }, string];
  /** A workbook, in base64. */
  results: [{ runId: string }, string];
  runs: [object, Run[]];
  rows: [{ runId: string; from: number; onlyTrouble: boolean }, { rows: Row[]; next?: number }];
  stop: [{ runId: string; gently: boolean }, object];
  answer: [Asked & { answer: Answer }, object];
  show: [Asked & { candidate?: number; target?: object; raise: boolean }, Shown];
  pick: [Asked, Shown];
  erase: [object, object];
  record: [{ action: string; tab?: number; name?: string; purpose?: Purpose }, object];
}

export const rote = <M extends keyof Methods>(method: M, params: Methods[M][0], pid?: number) =>
  ask<Methods[M][1]>(method, params, pid);

/** The tab that the person has before them, beside this panel. */
export const frontTab = async (): Promise<number | undefined> =>
  (await chrome.tabs.query({ active: true, currentWindow: true }))[0]?.id;
