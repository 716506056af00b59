// What the overlay and Go tell each other. internal/page/recordreport.go holds the same shapes.
import type { Learned } from "../page/types";

export type Purpose = "assert" | "extract";
export type Command = Purpose | "undo" | "finish" | "resume";

/** The state of a recording, as every frame is told it. */
export interface State {
  recording: boolean;
  /** What the next press picks an element for. */
  pointing?: Purpose;
  /** Whether the top page shows the bar. */
  bar?: boolean;
  steps?: number;
}

export interface Step {
  type: string;
  /** A step takes the place of an earlier one with its id. */
  id?: number;
  /** Names the field, so that all its edits make one step. */
  field?: number;
  lesson?: Learned;
  to?: Learned;
  value?: string;
  /** In the place of the value, for several options or files. */
  values?: string[];
  /** In the place of the value: what the page calls the secret. */
  secret?: string;
  options?: { button?: string; modifiers?: string; attr?: string };
}

export type Report =
  | ({ kind: "step" | "conceal" } & Step)
  | { kind: "drop"; id: number }
  /** The person is about to act in this document, so its closed roots and its frame should be known. */
  | { kind: "near" }
  /** The person has left the field that they typed in. */
  | { kind: "leave" }
  /** The page's script closes its tab, goes through its history, or replaces its entry there. */
  | { kind: "closes" | "traverses" | "replaces" }
  | { kind: "note"; value: string }
  | { kind: "command"; value: Command };

export interface Reply {
  proceed: boolean;
  value: string;
}
