import type { Status } from "./protocol";

export type Tone = "quiet" | "good" | "warm" | "bad";

/** The tone, the headline and what to do, for each state of the link. */
export const WORDS: Record<Status, [Tone, string, string]> = {
  off: ["quiet", "Off", "Rote cannot see or use this browser."],
  noToken: [
    "warm",
    "No token yet",
    "Run `rote extension` in a terminal, and paste the token that it prints. For the zip of a release, add `--for-copy`.",
  ],
  searching: ["warm", "Waiting for Rote", "No Rote is running. Start `rote serve`, or an agent that uses Rote."],
  wrongToken: ["bad", "Wrong token", "Rote is running, and refused it. Paste the one that `rote extension` prints."],
  otherBuild: ["bad", "Out of step with Rote", "Rote needs another build. Run `rote extension`, then press Reload."],
  taken: ["bad", "Another browser has the link", "Switch it off in the other browser or profile to use this one."],
  linked: ["good", "Connected", "Rote can use your tabs, signed in as you."],
};
