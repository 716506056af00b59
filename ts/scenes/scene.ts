// A scene is a few pages, the steps to run on them, and what must come of that. internal/e2e runs each scene in a
// real browser, and judges it by what the site received. internal/testsite lists the routes that pages may use.

export interface Page {
  html: string;
  /** Runs in the page, after its markup. */
  script?: () => void;
  /** Report the id of whatever is clicked, so that a stray click shows. */
  clicks?: boolean;
  headers?: Record<string, string>;
}

export interface Target {
  locators: { kind: string; value: string; tag?: string; frame?: string[]; fallback?: boolean }[];
  nth?: number;
  hasText?: string;
  within?: Target;
  first?: boolean;
  includeHidden?: boolean;
}

export interface Step {
  type: string;
  target?: Target;
  value?: string;
  options?: Record<string, unknown>;
}

export interface Scene extends Page {
  name: string;
  /** The other pages, by path. */
  pages?: Record<string, Page>;
  /** Files in the folder %FILES%, by name. */
  files?: Record<string, string>;
  vars?: Record<string, unknown>;
  /** Runs the steps for each of these rows. */
  rows?: Record<string, string>[];
  steps: Step[];
  /** The questions that must come, in order, each with its answer. */
  questions?: { code: string; says?: string; choice: string; value?: string; target?: Target }[];

  received?: string[];
  /** The rest is about the last row. Its status is "done" unless another is given. */
  status?: string;
  stored?: Record<string, unknown>;
  error?: { code: string; says?: string };
  /** A part of each warning. */
  warnings?: string[];
  /** The content of each file that the row lists, by name. */
  saved?: Record<string, string>;
}

type More = Omit<Target, "locators">;

export const by =
  (kind: string) =>
  (value: string, more?: More): Target => ({ locators: [{ kind, value }], ...more });
export const [css, text, label, role, xpath] = [by("css"), by("text"), by("label"), by("role"), by("xpath")];

export const on = (type: string, target: Target | undefined, value?: string, options?: Step["options"]): Step => ({
  type,
  target,
  value,
  options,
});
export const step = (type: string, value?: string, options?: Step["options"]): Step => ({ type, value, options });
export const click = (target: Target, options?: Step["options"]): Step => on("click", target, undefined, options);
export const type = (target: Target, value: string, options?: Step["options"]): Step =>
  on("type", target, value, options);

/** For a step that is meant to run out of time. */
export const briefly = { timeoutMs: 400 };

/** Answers a question by leaving the row, which then ends as "skipped" with the question's error. */
export const refused = (code: string, says?: string): Pick<Scene, "questions" | "status" | "error"> => ({
  questions: [{ code, says, choice: "skipRow" }],
  status: "skipped",
  error: { code },
});
