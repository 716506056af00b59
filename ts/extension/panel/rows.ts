// A run's rows: what became of each, and what it stored.
import { make, sentence } from "../dom";
import { type Row, type Run, rote } from "./api";
import { Controls, note, option } from "./controls";

const TONES: Record<string, string> = { done: "good", failed: "bad", unknown: "bad" };

function rowView({ row, status, error, warnings = [], files = [], acted, vars }: Row): HTMLElement {
  const stored = [...Object.entries(vars), ...files.map((path) => ["file", path])];
  const item = make(
    "li",
    {},
    make("b", {}, `Row ${row}: `, make("span", { className: "toned" }, status)),
    error && make("p", {}, sentence(error.message)),
    status === "failed" && acted && note("its input may have reached the site, so look there before you retry it"),
    ...warnings.map(note),
    stored.length > 0 &&
      make("dl", {}, ...stored.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)])),
  );
  item.dataset.tone = TONES[status] ?? "quiet";
  return item;
}

export function rowsView(runId: string) {
  const controls = new Controls();
  const list = make("ul", { className: "rows" });
  const onlyTrouble = make("input", { type: "checkbox", checked: true, onchange: () => reload() });
  const filter = option(onlyTrouble, "Only the rows that are not done");
  const more = controls.button("More rows", "plain", () => load(next));
  const root = make("details", { ontoggle: () => reload() }, make("summary", {}, "Rows"), filter, list, more);
  root.append(controls.problem);
  let next = 0;
  let latest = 0;
  let tally = "";

  async function load(from: number): Promise<void> {
    const asked = ++latest;
    const page = await rote("rows", { runId, from, onlyTrouble: onlyTrouble.checked && !filter.hidden });
    if (asked !== latest) return;
    if (from === 0) list.replaceChildren();
    list.append(...page.rows.map(rowView));
    next = page.next ?? 0;
    more.hidden = next === 0;
  }

  function reload(): void {
    controls.complain();
    if (root.open) load(0).catch((error) => controls.complain(error));
  }

  more.hidden = true;
  return {
    root,
    open: () => Object.assign(root, { open: true }),
    update({ counts, status }: Run): void {
      const trouble = counts.failed + counts.unknown + counts.skipped;
      root.hidden = counts.done + trouble === 0;
      filter.hidden = trouble === 0 || counts.done === 0;
      // While rows are being added at the end, the pages that the person has turned stay as they are.
      const now = JSON.stringify([more.hidden ? counts : "", filter.hidden, status]);
      if (now !== tally && more.hidden && list.children.length <= 50) reload();
      tally = now;
    },
  };
}
