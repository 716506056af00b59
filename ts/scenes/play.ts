// Runs the script of the page, or of the worker, that includes it.
import { themes } from "./all";
import { reportClicks } from "./dom";
import { stages } from "./stages";

const inPage = typeof document !== "undefined";
const given = inPage ? document.currentScript?.dataset : Object.fromEntries(new URLSearchParams(location.search));
const { theme = "", index, stage = "", path = "" } = given ?? {};
const scene = stages[stage] ?? themes[theme]?.[Number(index)];
const page = path === "/" ? scene : scene?.pages?.[path];
if (page?.clicks) reportClicks();
page?.script?.();
