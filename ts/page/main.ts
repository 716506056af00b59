// The runtime that Rote puts in an isolated world of every frame. The page's scripts cannot see or change it.
// Go calls the functions of the global `rote`.
import { describe, searchable, survey } from "./describe";
import { adoptRoots, everything } from "./dom";
import { adoptFrame, frameSelector, passThrough, visibleOwner } from "./frames";
import { arm, disarm, installGuard } from "./guard";
import { handleOf, held } from "./handles";
import { forget } from "./memo";
import { seek } from "./seek";
import { nextFrame, nextTask, signalNextChange } from "./signals";
import { hasText, lineOf, shorten, tidy } from "./text";
import type { Answer, Handle, Question } from "./types";
import { typedDifference, typeUnheard } from "./typing";
import { installAliases } from "./unmask";

/** Answers, and signals when it is worth asking again. */
async function watching(isFinal: (answer: Answer) => boolean, look: () => Answer | Promise<Answer>): Promise<Answer> {
  const began = performance.now();
  const answer = await look();
  if (!isFinal(answer)) signalNextChange(Math.min(performance.now() - began, 50));
  return answer;
}

const READS = new Set(["locate", "count", "list", "read", "state"]);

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
        if (root && hasText(root, tidy(text))) return { status: "ok" };
        return { status: "missing", seen: root ? shorten(lineOf(root).shown, 300) : "" };
      },
    ),

  about: () => ({ url: location.href, title: document.title }),

  scrollPage: async (to: "top" | "bottom" | number) => {
    arm();
    const top = to === "top" ? 0 : to === "bottom" ? (document.scrollingElement?.scrollHeight ?? 0) : scrollY + to;
    scrollTo({ top, behavior: "instant" });
    await nextFrame();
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

  /** The source of the function that runs a runJs step. */
  scriptSource: (body: string) => `async function (vars) {\n${body}\n}`,

  outlines: () => searchable().map(([element, outline]) => ({ ...outline, handle: handleOf(element) })),
  describe: (handles: Handle[]) => handles.map(held).map((element) => element && describe(element)),

  census: () => everything().elements.length,
  framesShown: (frameIds: string[]) => frameIds.map((frameId) => visibleOwner(frameId) !== undefined),
  document: () => document,
  arm: () => arm(),
  adoptFrame,
  adoptRoots,
  disarm,
  frameSelector,
  held,
  nextFrame,
  nextTask,
  passThrough,
  survey,
  typedDifference,
  typeUnheard,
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
  Object.assign(globalThis, { rote: Object.fromEntries(entries) });
}
