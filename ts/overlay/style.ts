/** For the overlay's shadow root, and the card's frame. Sizes are in pixels, since the page sets what a rem is. */
export const STYLE = `
:host { all: initial !important; display: contents !important; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
.layer { all: initial; position: fixed; inset: 0; pointer-events: none; }
.layer, :root {
  direction: ltr; color-scheme: light dark;
  font: 13px/20px system-ui, sans-serif; color: light-dark(#1b1f27, #eef0f4);
  --paper: light-dark(#fff, #23262e); --line: light-dark(#d5d9e0, #454a57); --soft: light-dark(#5b6372, #aab1bf);
  --accent: light-dark(#2456d6, #8fb0ff); --on-accent: light-dark(#fff, #10182b);
}
.panel {
  position: absolute; left: 50%; translate: -50%; width: max-content; max-width: calc(100% - 16px);
  background: var(--paper); border: 1px solid var(--line); border-radius: 12px; pointer-events: auto;
  box-shadow: 0 6px 24px #0003, 0 1px 3px #0002;
}
.bar { bottom: 16px; display: flex; flex-wrap: wrap; align-items: center; gap: 4px; padding: 6px 6px 6px 14px; user-select: none; }
.bar.high { bottom: auto; top: 16px; }
.hint { top: 16px; padding: 8px 14px; pointer-events: none; }
/* Wide enough for any of its texts, so that the buttons stay under the pointer. */
.status { display: flex; align-items: center; gap: 8px; width: 256px; white-space: nowrap; }
.dot { width: 9px; height: 9px; border-radius: 50%; background: #e5383b; }
.title { font-weight: 600; }
.soft { color: var(--soft); }
.count { font-variant-numeric: tabular-nums; }
button {
  font: inherit; font-weight: 500; color: inherit; background: none; border: 0; border-radius: 7px; padding: 5px 11px;
  cursor: pointer;
}
button:hover { background: light-dark(#0000000f, #ffffff1a); }
button:disabled { opacity: 0.4; cursor: default; background: none; }
button[aria-pressed="true"] { color: var(--accent); box-shadow: inset 0 0 0 1.5px var(--accent); }
button.main { background: var(--accent); color: var(--on-accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
.card {
  top: 16px; left: auto; right: 16px; translate: none; box-sizing: content-box; width: 340px; user-select: none;
  max-width: calc(100% - 34px); max-height: calc(100% - 34px);
}
.card.low { top: auto; bottom: 16px; }
body { margin: 0; background: var(--paper); }
.question { padding: 8px 14px 14px; display: grid; gap: 10px; }
.head { display: flex; align-items: center; justify-content: space-between; margin: 0 -6px -6px 0; }
.message { font-size: 14px; white-space: pre-wrap; overflow-wrap: anywhere; max-height: 240px; overflow: auto; }
.answers { display: flex; justify-content: end; gap: 6px; }
input { font: inherit; color: inherit; background: none; border: 1px solid var(--line); border-radius: 7px; padding: 6px 9px; }
.outline {
  position: absolute; border: 2px solid #2f6bff; border-radius: 4px; background: #2f6bff1f; box-shadow: 0 0 0 1px #fff;
}
`;
