import { $, listen } from "./dom";
import { briefly, click, css, on, type Scene, step, text } from "./scene";

const set = (name: string, value: string) => step("setVar", value, { name });
const note = (value: string) => set("seen", `{{seen}}${value}`);

export const flow: Scene[] = [
  {
    name: "conditions and loops inside one another",
    html: "",
    vars: { seen: "", people: [{ name: "Ana" }, { name: "Ben" }, { name: "Cho" }], none: 0 },
    steps: [
      step("forEach", "people", { name: "who" }),
      ...[step("if", "{{who.name}} == Cho"), step("break"), step("endIf")],
      step("loop", "2"),
      ...[step("if", "{{$index}} > 1"), note("{{upper(who.name)}} "), step("else"), note("{{$index}}"), step("endIf")],
      step("endLoop"),
      step("endLoop"),
      ...[step("loop", "{{none}}"), note("never"), step("endLoop")],
    ],
    stored: { seen: "1ANA 1BEN " },
  },
  {
    name: "while there is more",
    html: `<button id="more">More</button>`,
    clicks: true,
    script() {
      let left = 3;
      listen("more", "click", () => fetch("/answer?delay=50").then(() => --left || $("more").remove()));
    },
    steps: [on("while", text("More"), "exists"), click(text("More")), step("endLoop")],
    received: ["more", "more", "more"],
  },
  {
    name: "an optional step is left out only when its element is absent",
    html: `<button id="go" disabled>Go</button><button id="no" hidden>Accept</button>`,
    clicks: true,
    script: () => setTimeout(() => $("go").removeAttribute("disabled"), 200),
    steps: [click(text("Accept"), { optional: true, timeoutMs: 20 }), click(text("Go"), { optional: true })],
    received: ["go"],
  },
  {
    name: "a row does not see the variables of the last",
    html: "",
    vars: { seen: "" },
    rows: [{ n: "1" }, { n: "2" }],
    steps: [note("{{n}}")],
    stored: { seen: "2" },
  },
  {
    name: "pause and prompt",
    html: "",
    steps: [step("pause", "Sign in for row {{$row}}"), step("prompt", "code", { question: "Which code?" })],
    questions: [
      { code: "PAUSED", says: "Sign in for row 1", choice: "continue" },
      { code: "PROMPT", says: "Which code?", choice: "continue", value: "4071" },
    ],
    stored: { code: "4071" },
  },
  {
    name: "retry, skip and continue",
    html: `<button id="go">Go</button>`,
    clicks: true,
    steps: [click(text("One"), { timeoutMs: 20 }), click(text("Two"), { timeoutMs: 20 }), click(text("Go"))],
    questions: [
      { code: "ELEMENT_NOT_FOUND", says: "step 1", choice: "retry" },
      { code: "ELEMENT_NOT_FOUND", says: "step 1", choice: "skip" },
      { code: "ELEMENT_NOT_FOUND", says: "step 2", choice: "continue" },
    ],
    received: ["go"],
    warnings: ["step 1"],
  },
  {
    name: "a better target lasts for the run",
    html: `<button id="go">Store</button>`,
    clicks: true,
    rows: [{ n: "1" }, { n: "2" }],
    steps: [click(text("Save"), briefly)],
    questions: [{ code: "ELEMENT_NOT_FOUND", choice: "retry", target: text("Store") }],
    received: ["go", "go"],
  },
  {
    name: "a better target stays in the step's row",
    html: `<p>Ana <button id="ana">Open</button><p>Ben <button id="ben">Open</button>`,
    clicks: true,
    rows: [{ who: "Ben" }, { who: "Ana" }],
    steps: [click(text("Edit", { within: css("p", { hasText: "{{who}}" }) }), briefly)],
    questions: [
      { code: "ELEMENT_NOT_FOUND", choice: "retry", target: css("#ana") },
      { code: "ELEMENT_NOT_FOUND", choice: "retry", target: text("Open") },
    ],
    received: ["ben", "ana"],
  },
];
