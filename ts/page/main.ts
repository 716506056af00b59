// The runtime that Rote puts in an isolated world of every frame. The page's scripts cannot see or change it.
// Go calls the functions of the global `rote`.
import { describe, searchable, survey } from "./describe";
import { census, focused, trustKnownRoots } from "./dom";
import { frameIdOf, frameSelector, outerBoxes, passThrough, visibleOwner } from "./frames";
import { arm, disarm, installGuard } from "./guard";
import { held } from "./handles";
import { adoptPageFrame, adoptPageRoots, kit } from "./kit";
import { forget } from "./memo";
import { outline } from "./outline";
import { wordsAround } from "./read";
import { refOf } from "./refs";
import { relocate } from "./relocate";
import { lookAround } from "./scene";
import { cover, documentOrigin, textsToCover, typeSecret, uncover } from "./secret";
import { READS, seek } from "./seek";
import { hasSetTimers, isUntouched, markUntouched, nextChange, nextFrame, nextTask, signalNextChange } from "./signals";
import { isSecret } from "./state";
import { readStorage, writeStorage } from "./storage";
import { hasText, lineOf, shorten, tidy } from "./text";
import { lackingTrait } from "./traits";
import type { Answer, Handle, Question, Scroll } from "./types";
import { typedDifference, typeUnheard } from "./typing";
import { installAliases } from "./unmask";
import { adoptListening } from "./usable";
import { isStandIn, validate } from "./validate";
import { extent, keepView, restoreView, scroll } from "./view";

/** Answers, and signals when it is worth asking again. */
async function watching(isFinal: (answer: Answer) => boolean, look: () => Answer | Promise<Answer>): Promise<Answer> {
  const began = performance.now();
  const answer = await look();
  if (!isFinal(answer)) signalNextChange(Math.min(performance.now() - began, 50));
  return answer;
}

const api = {
  seek: (question: Question) =>
    watching(
      ({ status }) => status === "ok" && !READS.has(question.want.kind),
      () => seek(question),
    ),

  findText: (text: string) =>
    watching(
      ({ status }) => status === "ok",
      () => {
        const root = document.body ?? document.documentElement;
        if (root && hasText(root, tidy(text))) return { status: "ok", seen: wordsAround(root, tidy(text)) };
        return { status: "missing", seen: root ? shorten(lineOf(root).shown, 300) : "" };
      },
    ),

  /** The page's text as it is shown and, where a style changes it, as it is written. */
  pageTexts: () => {
    const root = document.body ?? document.documentElement;
    return root ? [...new Set([lineOf(root).shown, lineOf(root).written])] : [""];
  },

  about: () => ({ url: location.href, title: document.title }),

  scrollPage: (how: Scroll) => {
    arm();
    return scroll(how);
  },

  /** As one text, which crosses to Go several times as fast as many small objects do. */
  outline: () => {
    trustKnownRoots();
    markUntouched();
    return JSON.stringify(outline());
  },

  /** navigator.clipboard is missing from pages served over plain HTTP; the copy command is not. */
  copy: (text: string) => {
    const supply = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener("copy", supply, true);
    const copied = document.execCommand("copy");
    removeEventListener("copy", supply, true);
    return copied;
  },

  /** What makes a function of the code of a runJs step. */
  scriptWrapping: () => ["async function (vars) {\n", "\n}"],

  /** The same for code that may have no side effect, as making a promise is one. */
  pureWrapping: () => ["function (vars) {\n", "\n}"],

  /** What makes such code of a condition. */
  conditionWrapping: () => [
    "const holds = (\n",
    "\n); return holds instanceof Promise ? holds.then(Boolean) : !!holds;",
  ],

  traitTest: () => String(lackingTrait),

  focusedFrame: () => {
    const element = focused();
    return element && frameIdOf(element);
  },

  hasSecretFocus: () => {
    const element = focused();
    return element !== null && isSecret(element);
  },

  summaries: () => searchable().map(([element, summary]) => ({ ...summary, handle: refOf(element) })),
  describe: (handles: Handle[]) => handles.map(held).map((element) => element && describe(element)),

  census,
  framesShown: (frameIds: string[]) => frameIds.map((frameId) => visibleOwner(frameId) !== undefined),
  document: () => document,
  arm: () => arm(),
  adoptFrame: adoptPageFrame,
  adoptListening,
  adoptRoots: adoptPageRoots,
  disarm,
  extent,
  keepView,
  outerBoxes,
  restoreView,
  frameSelector,
  hasSetTimers,
  held,
  isStandIn,
  isUntouched,
  lookAround,
  nextChange,
  nextFrame,
  nextTask,
  passThrough,
  readStorage,
  relocate,
  survey,
  typedDifference,
  typeUnheard,
  validate,
  writeStorage,

  cover,
  documentOrigin,
  textsToCover,
  typeSecret,
  uncover,
};

if (!Object.hasOwn(globalThis, "rote")) {
  installAliases();
  installGuard();
  const entries = Object.entries(api).map(([name, call]) => [
    name,
    async (...args: unknown[]) => {
      forget();
      try {
        return await (call as (...args: unknown[]) => unknown)(...args);
      } finally {
        // The caches would keep removed elements alive.
        forget();
      }
    },
  ]);
  Object.assign(globalThis, { rote: { ...Object.fromEntries(entries), kit } });
}
