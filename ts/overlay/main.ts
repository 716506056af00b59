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
import { dismiss, dismissAll, keep, renew, until } from "./shown";
import type { Reply, State } from "./types";

const api = {
  show: (state: State) => afresh(() => show(state)),
  chooserOpened: (input: Element) => afresh(() => onChooser(input)),
  dismiss,
  renew,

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
    keep(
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
  hear("pagehide", dismissAll);
  startIfRecording();
}
