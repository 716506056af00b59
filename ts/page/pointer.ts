// The guard's judgement of pointer input.
import { placeOf, type Reaches } from "./aim";
import { contains, elementAt, isFrameOwner, isVisible } from "./dom";
import type { Watch } from "./guard";
import { forget } from "./memo";
import { observeAll } from "./signals";
import { brief, isDisabled } from "./state";
import type { Gesture, Point, Verdict } from "./types";

function targetOf(event: Event): Element | null {
  const first = event.composedPath().find((node) => node instanceof Element) ?? null;
  // The path stops at the host of a closed shadow root.
  return event instanceof MouseEvent && first ? elementAt(event.clientX, event.clientY, first) : first;
}

export class PointerWatch implements Watch {
  verdict: Verdict = { outcome: "unseen" };
  private clicksLeft: number;
  private changed = false;
  private finished = false;
  private press?: { events: Event[]; place: string; text: string; acted: boolean };
  private readonly observer = new MutationObserver(() => this.onChange());

  constructor(
    private element: Element,
    private readonly point: Point,
    private readonly gesture: Gesture,
    private readonly reaches: Reaches,
    /** Finds the element anew. */
    private readonly refind: () => Element | null,
  ) {
    this.clicksLeft = gesture === "doubleClick" ? 2 : 1;
    observeAll(this.observer);
  }

  see(event: Event): void {
    if (this.finished) return;
    switch (event.type) {
      case this.gesture === "hover" ? "pointermove" : "pointerdown":
        this.onArrival(event);
        break;
      case "focus":
      case "focusin":
      case "mousedown":
        if (contains(this.element, targetOf(event))) this.press?.events.push(event);
        break;
      case "pointerup":
      case "click":
        if (!this.press) break;
        if (!this.reaches(this.element, targetOf(event))) this.onLostRelease();
        else if (event.type === "click") this.onClick();
        break;
    }
  }

  end(): void {
    this.observer.disconnect();
    // Input on a frame goes to the page in it, and is never seen here.
    const under = this.verdict.outcome === "unseen" && elementAt(this.point.x, this.point.y);
    if (under && isFrameOwner(under) && contains(this.element, under)) this.verdict = { outcome: "hit" };
    if (this.press && this.verdict.outcome === "hit" && !this.finished) this.onLostRelease();
  }

  private onArrival(event: Event): void {
    // A list may have given the same node to another row, or drawn a new node for the same one.
    const isFirst = this.verdict.outcome === "unseen";
    const element = isFirst && (this.changed || this.observer.takeRecords().length) ? this.refind() : this.element;
    const hit = targetOf(event);
    if (!element || !this.reaches(element, hit) || (this.gesture !== "hover" && isDisabled(element))) {
      this.verdict = {
        outcome: "missed",
        partly: !isFirst,
        seen: `the page changed, and the pointer met ${brief(hit)}`,
      };
      return;
    }
    this.element = element;
    this.verdict = { outcome: "hit" };
    this.finished = this.gesture === "hover" || this.gesture === "press";
    if (!this.finished) this.press = { events: [event], place: placeOf(element), text: pageText(), acted: false };
  }

  private onClick(): void {
    this.press = undefined;
    this.finished = --this.clicksLeft === 0;
  }

  /**
   * Many menus act on the press, and are gone or covered by the release. That is a click that worked. An element
   * that merely moved, or was drawn anew, has not had its click.
   */
  private onChange(): void {
    this.changed = true;
    const { press, element, point } = this;
    if (!press?.events.some((event) => event.eventPhase !== Event.NONE)) return;
    forget();
    if (element.isConnected && isVisible(element)) {
      const shut = isDisabled(element) || !this.reaches(element, elementAt(point.x, point.y));
      press.acted = shut && placeOf(element) === press.place;
    } else {
      press.acted = !this.refind() || pageText() !== press.text;
    }
  }

  private onLostRelease(): void {
    this.finished = true;
    if (this.press?.acted) return;
    this.verdict = {
      outcome: "missed",
      partly: true,
      seen: "it moved or was replaced between the press and the release",
    };
  }
}

function pageText(): string {
  return document.documentElement.textContent;
}

/** In a page whose frame is being clicked, no press is meant for the page itself. */
export class Shield implements Watch {
  verdict: Verdict = { outcome: "unseen" };

  see(event: Event): void {
    if (event.type === "pointerdown") this.verdict = { outcome: "missed" };
  }
}
