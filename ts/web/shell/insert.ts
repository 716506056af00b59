/** Says of a list in the JSON, by its key and its depth from 1, whether it takes what is to be inserted. */
export type Takes = (key: string, depth: number) => boolean;

/** A place for a new item: just after a list's opening bracket, or after one of its items. */
interface Gap {
  at: number;
  isFirst: boolean;
  indent: string;
}

function gaps(text: string, takes: Takes): Gap[] {
  const found: Gap[] = [];
  const open: { isWanted: boolean; indent: string }[] = [];
  let key = "";
  let indent = "";
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\\n]|\\.)*"|[[\]{}]|\n */g)) {
    if (token.startsWith('"')) key = token.slice(1, -1);
    else if (token.startsWith("\n")) indent = token.slice(1);
    else {
      const isOpening = token === "[" || token === "{";
      if (isOpening) open.push({ isWanted: token === "[" && takes(key, open.length + 1), indent: `${indent}  ` });
      else open.pop();
      const list = open.at(-1);
      if (list?.isWanted) found.push({ at: index + 1, isFirst: isOpening, indent: list.indent });
    }
  }
  return found;
}

/** Gives the edit that adds an item after the one at the caret, or undefined if the text has no list for it. */
export function insertion(text: string, caret: number, item: string, takes: Takes) {
  const all = gaps(text, takes);
  // A caret after an item's comma still belongs to that item.
  const from = text.slice(0, caret).trimEnd().replace(/,$/, "").length;
  const gap = all.find(({ at }) => at >= from) ?? all.at(-1);
  if (!gap) return undefined;
  const [before, after] = gap.isFirst ? ["", /^\s*\]/.test(text.slice(gap.at)) ? "" : ","] : [",", ""];
  return { at: gap.at, text: `${before}\n${gap.indent}${item}${after}` };
}
