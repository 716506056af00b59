// What is on show for Go, by the number that Go gave it. Go renews each thing every second. One that it has not
// renewed for a while goes, since a Rote that was killed, or lost its debugger, cannot take it away.
import { later } from "./kit";

const TICK_MS = 1000;
/** Counted in ticks, as a dialog stops them together with the renewals. */
const LEASE_TICKS = 5;

const shown = new Map<number, { remove: () => void; ticksLeft: number }>();

export function dismiss(id: number): void {
  const thing = shown.get(id);
  shown.delete(id);
  thing?.remove();
}

export function dismissAll(): void {
  [...shown.keys()].forEach(dismiss);
}

export function renew(id: number): void {
  const thing = shown.get(id);
  if (thing) thing.ticksLeft = LEASE_TICKS;
}

export function keep(id: number, remove: () => void): void {
  dismiss(id);
  const thing = { remove, ticksLeft: LEASE_TICKS };
  const tick = (): void => {
    if (shown.get(id) !== thing) return;
    if (thing.ticksLeft-- > 0) later(tick, TICK_MS);
    else dismiss(id);
  };
  shown.set(id, thing);
  tick();
}

/** Shows something until the person has answered, or with null until it is dismissed. */
export function until<T>(id: number, present: (answer: (value: T) => void) => () => void): Promise<T | null> {
  const { promise, resolve } = Promise.withResolvers<T | null>();
  dismiss(id);
  const remove = present((value) => {
    resolve(value);
    dismiss(id);
  });
  keep(id, () => {
    remove();
    resolve(null);
  });
  return promise;
}
