// What Go asks and what the page answers. internal/page/protocol.go holds the same shapes.

export interface Locator {
  kind: string;
  value: string;
  tag?: string;
  fallback?: boolean;
}

export interface Target {
  locators: Locator[];
  nth?: number;
  hasText?: string;
  within?: Target;
  first?: boolean;
  includeHidden?: boolean;
}

/** Names an element of this document between two calls. */
export type Handle = number;

/** Which element a question is about. */
export type Subject =
  | { target: Target }
  | { held: Handle }
  /** A handle that an agent has kept. */
  | { ref: Handle }
  /** The option of that name in the popup of an ARIA combobox or listbox. */
  | { option: string; of: Handle };

export interface Point {
  x: number;
  y: number;
}

/** The input that follows an aim, and that the guard is to watch. */
export type Gesture = "click" | "doubleClick" | "press" | "hover" | "drop" | "leave";

export interface Aim {
  gesture: Gesture;
  /** Wait for the element to stand still first. It is set after a miss. */
  steady?: boolean;
  /** Counts the tries that a parent page's content was in the way of. */
  shift?: number;
  /** The point to aim at, from the element's top left corner. */
  offset?: Point;
}

export type Caret = "replace" | "append" | "insert" | "keep";

/** Which options of a <select> are meant, and what becomes of those that are chosen already. */
export interface Choosing {
  by?: "label" | "value" | "index" | "id" | "pattern";
  mode?: "add" | "remove";
}

/** What to do with the element, in the same round trip that finds it. */
export type Want =
  | { kind: "locate" }
  | { kind: "count" }
  | { kind: "list"; attr: string }
  | { kind: "read"; attr: string; live?: boolean }
  | { kind: "table" }
  | { kind: "state"; attr?: string; live?: boolean }
  | { kind: "reveal" }
  | { kind: "scroll"; scroll: Scroll }
  | { kind: "outline" }
  | { kind: "frame" }
  | { kind: "fileInput" }
  | { kind: "aim"; aim: Aim }
  | { kind: "check"; on: boolean; aim: Aim }
  | { kind: "select"; values: string[]; choosing?: Choosing }
  /** With `now` a plain field also gets the text, as from typeUnheard, and the action ends. */
  | { kind: "type"; text: string; caret: Caret; now?: boolean }
  | { kind: "focus"; caret?: Caret }
  | { kind: "field" }
  | { kind: "submit" };

export interface Box extends Point {
  width: number;
  height: number;
}

/** To an end or a point, or by a number of pixels. */
export interface Scroll extends Partial<Point> {
  to?: "top" | "bottom" | "point";
}

export interface Question {
  subject: Subject;
  want: Want;
  /** Take a hidden element when no visible one matches. */
  hidden?: boolean;
  /** Let the locators that are fallbacks count. */
  late?: boolean;
  /** Describe the matches of an ambiguous target, which costs too much to do on every try. */
  explain?: boolean;
  /** Say how a macro could find the element. */
  learn?: boolean;
  /** Do nothing, and answer "doubted", if the element does not bear this mark. */
  expect?: Mark;
  /** Give the scene around the element, as it was before anything was done. */
  portray?: boolean;
  /** With a refusal, say how long the page has been calm. */
  watch?: boolean;
}

export type Status = "ok" | "missing" | "hidden" | "ambiguous" | "blocked" | "invalid" | "stale" | "doubted";

export interface Answer {
  status: Status;
  /** What was there, in words, when the status is not "ok". */
  seen?: string;
  handle?: Handle;
  hidden?: boolean;
  /** The locator that found the element, if that was a fallback. */
  fallback?: string;
  /** The work is done, and no input is needed. */
  done?: boolean;
  point?: Point;
  /** What came of typing that was to be done `now`. */
  entered?: Typed & { verdict: Verdict };
  /** The result of "count", "list", "read", "table", "state" and "frame". */
  value?: unknown;
  candidates?: Described[];
  learned?: Learned;
  /** A Scene, as JSON. */
  scene?: string;
  calmMs?: number;
}

/** Digests of an element's kind, name and markup, and of the texts that the parts around it begin with. */
export type Mark = number[];

/** What can be done with an element. */
export type Kind = "field" | "choice" | "toggle" | "file" | "press" | "frame" | "heading" | "other";

/** An element or a piece of text. internal/repair/scene.go has the same shape, with comments. */
export interface SceneNode {
  parent: number;
  text?: string;
  tag?: string;
  kind?: Kind;
  role?: string;
  name?: string;
  id?: string;
  class?: string;
  type?: string;
  field?: string;
  link?: string;
  testId?: string;
  hints?: string;
  box?: number[];
  hidden?: boolean;
  disabled?: boolean;
  busy?: boolean;
  outside?: boolean;
}

export interface Scene {
  url: string;
  nodes: SceneNode[];
  located: number[];
  mark?: Mark;
}

/** What the guard saw of the input. */
export interface Verdict {
  outcome: "hit" | "missed" | "unseen";
  seen?: string;
  /** Part of the input reached the element before the rest missed it. */
  partly?: boolean;
  /** The page set a timer or asked for a frame, so it may still have something to send. */
  deferred?: boolean;
  /** Why the browser would not send a form. */
  invalid?: string;
}

export interface Typed {
  /** How what the field holds differs from the text. */
  difference: string;
  /** The field had the focus, and held just what had been typed, after each edit. */
  untouched: boolean;
}

/** A line of an outline: text, an element, a frame, or the beginning ("dialog") or "end" of a dialog. */
export interface Line {
  element: Element | undefined;
  /** 0 for what is no element. */
  handle: Handle;
  role: string;
  /** The text, or the name. */
  words: string;
  details: Details | undefined;
}

/** What few lines have. */
export interface Details {
  frame?: string;
  near?: string;
  value?: string;
  states?: string[];
  options?: string[];
  optionCount?: number;
  focused?: boolean;
  context?: string;
}

/** Lines in columns, which are half the size of objects and several times as quick to decode. */
export interface Outline {
  handles: Handle[];
  roles: string[];
  words: string[];
  details: Record<number, Details>;
}

/** A text near an element: the tag of what holds both, and the XPath from there to the text. */
export interface Cell {
  text: string;
  row: string;
  path: string;
}

export interface Learned {
  /** Each finds the element in the whole page. */
  locators: Locator[];
  /** The row that it stands in: a selector for such rows, texts that only this one holds, and locators within it. */
  row?: { selector: string; keys: string[]; cells: Cell[]; locators: Locator[] };
  /** A selector that goes by position, when nothing else does. */
  place?: string;
  /** A Scene, as JSON. */
  portrait?: string;
  secret: boolean;
  /** For a checkbox, radio button or switch: whether a click turns it on. */
  ticks?: boolean;
}

export interface Described {
  handle?: Handle;
  bounds?: Box;
  role: string;
  name: string;
  near?: string;
  tag: string;
  value?: string;
  states?: string[];
  options?: string[];
  /** The row, group or heading that tells it from its look-alikes. */
  context?: string;
  /** Other words by which a person might call it. */
  hints?: string;
  locators: Locator[];
}
