// Listens to the person while a recording is on.
import { onBackgroundClick } from "./background";
import { showBar } from "./bar";
import { beforeInput, endTyping, forgetFields, onInput } from "./fields";
import { restOn, watchChanges } from "./hover";
import { onEdit, onKeyClick, onKeyDown, onKeyUp } from "./keys";
import { afresh, hear, keepListening, later, pointedAt } from "./kit";
import { point, stopPointing } from "./pointing";
import * as presses from "./presses";
import { reading } from "./reading";
import { canReport, forgetFocusing, record, report } from "./report";
import type { Purpose, State } from "./types";

const NEAR_EVERY_MS = 250;

let state: State = { recording: false };

function begin(purpose: Purpose): void {
  point((element) => {
    state.pointing = undefined;
    report({ kind: "command", value: "resume" });
    endTyping();
    const step = element && reading(purpose, element);
    if (step) record(step);
    else if (element) report({ kind: "note", value: "a password field is never read, so no extract was added" });
  });
}

export function show(next: State): void {
  if (next.pointing !== state.pointing) stopPointing();
  if (next.pointing && next.pointing !== state.pointing) begin(next.pointing);
  if (state.recording && !next.recording) {
    onKeyUp();
    endTyping();
    forgetFields();
    forgetFocusing();
  }
  keepListening();
  watchChanges(next.recording);
  showBar(next);
  state = next;
}

let nearAt = Number.NEGATIVE_INFINITY;

function near(): void {
  const wait = nearAt + NEAR_EVERY_MS - performance.now();
  if (wait > NEAR_EVERY_MS) return;
  nearAt = performance.now() + Math.max(wait, 0);
  if (wait > 0) later(() => report({ kind: "near" }), wait);
  else report({ kind: "near" });
}

function on<K extends keyof WindowEventMap>(type: K, listen: (event: WindowEventMap[K]) => void): void {
  hear(type, (event) => state.recording && listen(event));
}

export function installRecorder(): void {
  on("pointerover", (event) => {
    const element = pointedAt(event);
    if (element) restOn(element);
    near();
  });
  on("focusin", near);
  // macOS sends no keyup for a key that was pressed with Meta.
  on("pointerdown", onKeyUp);
  on("pointerdown", presses.onPress);
  on("pointerup", presses.onRelease);
  on("pointercancel", presses.onCancel);
  on("dblclick", presses.onDoubleClick);
  on("contextmenu", presses.onContextMenu);
  on("dragstart", presses.onDragStart);
  on("drop", presses.onDrop);
  on("dragend", presses.onDragEnd);
  on("keydown", onKeyDown);
  on("keyup", onKeyUp);
  on("click", onKeyClick);
  on("click", onBackgroundClick);
  // An editor that cancels a paste gets no beforeinput event.
  for (const type of ["beforeinput", "paste", "cut"] as const) {
    on(type, () => {
      onEdit();
      beforeInput();
    });
  }
  on("input", onInput);
  on("pagehide", () => {
    onKeyUp();
    // The page may come back from the browser's cache when the recording is over.
    showBar({ recording: false });
  });
  if (self === top) {
    // When a script calls close(), the microtask runs after that call, and finds the window closed.
    on("beforeunload", () => queueMicrotask(() => closed && report({ kind: "closes" })));
    navigation.addEventListener("navigate", ({ isTrusted, navigationType, userInitiated }) => {
      if (!isTrusted || !state.recording) return;
      if (navigationType === "replace") report({ kind: "replaces" });
      if (navigationType === "traverse" && !userInitiated) report({ kind: "traverses" });
    });
  }
}

/** A new document records from its first moment, without waiting to be told. */
export function startIfRecording(): void {
  if (!canReport()) return;
  afresh(() => show({ recording: true }));
  near();
}
