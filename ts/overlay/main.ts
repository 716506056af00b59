// What Rote shows to a person in a page, and hears from them: the recorder, pointing, and questions. It is put in
// the runtime's world only when it is needed. Go calls the functions of `rote.overlay`.
import type { Handle, Learned } from "../page/types";
import { showCard } from "./card";
import { afresh, hear, kit, runtime } from "./kit";
import { add, installLayer, make } from "./layer";
import { installPointing, outline, point, stopPointing } from "./pointing";
import { onChooser } from "./presses";
import { installRecorder, show, startIfRecording } from "./recorder";
import { lessonOf } from "./report";
import type { Reply, State } from "./types";

/** How to take away each thing that is on show, by the number that Go gave it. */
const shown = new Map<number, () => void>();

function dismiss(id: number): void {
  shown.get(id)?.();
  shown.delete(id);
}

/** Shows something until the person has answered, or with null until it is dismissed. */
function until<T>(id: number, present: (answer: (value: T) => void) => () => void): Promise<T | null> {
  const { promise, resolve } = Promise.withResolvers<T | null>();
  dismiss(id);
  const remove = present((value) => {
    resolve(value);
    dismiss(id);
  });
  shown.set(id, () => {
    remove();
    resolve(null);
  });
  return promise;
}

const api = {
  show: (state: State) => afresh(() => show(state)),
  chooserOpened: (input: Element) => afresh(() => onChooser(input)),
  dismiss,

  pick: (id: number) =>
    until<{ lesson?: Learned }>(id, (answer) => {
      const hint = make(
        "div",
        "panel hint",
        "Click the element that Rote should use. ",
        make("span", "soft", "Esc cancels"),
      );
      if (self === top) add(hint);
      point((element) => answer({ lesson: element ? lessonOf(element) : undefined }));
      return () => {
        hint.remove();
        stopPointing();
      };
    }),

  highlight: (id: number, handle: Handle) => {
    const element = kit.held(handle);
    element?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    shown.set(
      id,
      outline(() => element),
    );
  },

  ask: (id: number, message: string, takesValue: boolean) =>
    until<Reply>(id, (answer) => showCard(message, takesValue, answer)),
};

if (!runtime.overlay) {
  runtime.overlay = api;
  installLayer();
  installPointing();
  installRecorder();
  hear("pagehide", () => [...shown.keys()].forEach(dismiss));
  startIfRecording();
}
