import { asserting } from "./asserting";
import { calls } from "./calls";
import { choosing } from "./choosing";
import { dialogs } from "./dialogs";
import { files } from "./files";
import { flow } from "./flow";
import { frames } from "./frames";
import { imports } from "./imports";
import { locating } from "./locating";
import { navigation } from "./navigation";
import { pointer } from "./pointer";
import { reading } from "./reading";
import { requests } from "./requests";
import type { Scene } from "./scene";
import { typing } from "./typing";

export const themes: Record<string, Scene[]> = {
  asserting,
  calls,
  choosing,
  dialogs,
  files,
  flow,
  frames,
  imports,
  locating,
  navigation,
  pointer,
  reading,
  requests,
  typing,
};
