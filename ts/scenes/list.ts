// Prints the scenes, without their scripts, for the Go test that runs them.
import { themes } from "./all";

console.log(JSON.stringify(themes));
