// Prints the scenes and stages, without their scripts, for the Go tests that use them.
import { themes } from "./all";
import { stages } from "./stages";

console.log(JSON.stringify({ themes, stages }));
