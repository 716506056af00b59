// Runs the script of the page that includes it.
import { themes } from "./all";
import { reportClicks } from "./dom";

const { theme = "", index, path = "" } = document.currentScript?.dataset ?? {};
const scene = themes[theme]?.[Number(index)];
const page = path === "/" ? scene : scene?.pages?.[path];
if (page?.clicks) reportClicks();
page?.script?.();
