// Helpers for variables, templates and conditions. An export gets a copy of each paragraph that it needs.
import { createHmac } from "node:crypto";

/** A variable may hold whatever JSON can. */
export type Vars = Record<string, ReturnType<typeof JSON.parse>>;

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set the environment variable ${name}`);
  return value;
}

export const secretsInUse = new Set<string>();

export function secret(name: string): string {
  secretsInUse.add(setting(name));
  return setting(name);
}

/** The variables that a page's script or a webhook may be given. */
export function withoutSecrets(vars: Vars): Vars {
  const isSafe = (value: unknown) => ![...secretsInUse].some((each) => String(value).includes(each));
  return Object.fromEntries(Object.entries(vars).filter(([, value]) => isSafe(value)));
}

/** The variables of a called action. Its caller sees what it stores. */
export function scopeOf(outer: Vars, given: Vars, own: Vars = {}): Vars {
  const set = (inner: Vars, name: string, value: unknown) =>
    Reflect.set(inner, name, value) && Reflect.set(outer, name, value);
  return new Proxy({ ...own, ...outer, ...given }, { set });
}

export function notExported(why: string): boolean {
  throw new Error(`Not exported from Rote: ${why}`);
}

export function asText(value: unknown): string {
  if (value === undefined) throw new Error("A variable has no value");
  return typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
}

export function notBlank(value: unknown): string {
  if (!asText(value).trim()) throw new Error("A variable is blank, so it could match any element");
  return asText(value);
}

export function asNumber(value: unknown): number {
  if (!/^\s*[+-]?(\d+(\.\d+)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(asText(value))) throw new Error(`${value} is not a number`);
  return Number(value);
}

export function isYes(value: unknown): boolean {
  const word = asText(value).trim().toLowerCase();
  if (!/^(yes|true|on|1|y|x|no|false|off|0|n|)$/.test(word)) throw new Error(`${word} is neither yes nor no`);
  return /^(yes|true|on|1|y|x)$/.test(word);
}

export function sizeOf(size: string): { width: number; height: number } {
  const [width, height] = size.split(/x/i);
  return { width: asNumber(width), height: asNumber(height) };
}

export function oneTo(last: number): number[] {
  return Array.from({ length: last }, (_, index) => index + 1);
}

/** Each item of a list, after its number from 1. */
export function turnsOver(list: unknown): [number, unknown][] {
  const items: unknown[] = typeof list === "string" ? JSON.parse(list) : list;
  return items.map((item, index) => [index + 1, item]);
}

/** Fills a template, and has each value written for the text that comes before it. */
export function weave(
  parts: TemplateStringsArray,
  values: unknown[],
  write: (value: string, before: string, original: unknown) => string,
): string {
  return values.reduce<string>((out, each, at) => out + write(asText(each), out, each) + parts[at + 1], parts[0] ?? "");
}

/** A URL in which a value stays within its part. One at the start is a whole address. */
export function urlOf(parts: TemplateStringsArray, ...values: unknown[]): string {
  return weave(parts, values, (value, before) => {
    if (!before) return value.trim();
    if (/[?#]/.test(before)) return encodeURIComponent(value);
    const isHost = /^(\w+:)?\/\/[^/]*$/.test(before);
    if (isHost ? /[\s/\\@?#]/.test(value) : value.split("/").includes(".."))
      throw new Error(`${value} cannot be in a URL`);
    return isHost ? value : value.split("/").map(encodeURIComponent).join("/");
  });
}

/** A CSS selector in which values are only text. */
export function cssOf(parts: TemplateStringsArray, ...values: unknown[]): string {
  return weave(parts, values, (value, before) =>
    /:nth-[a-z-]+\([^)]*$/i.test(before)
      ? String(asNumber(value))
      : notBlank(value).replace(/[^a-z]/giu, (letter) => `\\${letter.codePointAt(0)?.toString(16)} `),
  );
}

/** An XPath in which values are only text, or a position. XPath has no escapes, so its strings are built anew. */
export function xpathOf(parts: TemplateStringsArray, ...values: unknown[]): string {
  const fill = (marked: string) => marked.replace(/\0(\d+)\0/g, (_, at) => notBlank(values[Number(at)]));
  const write = (words: string) => `concat('${words.replaceAll("'", `', "'", '`)}', '')`;
  const outline = parts.reduce((out, part, at) => `${out}\0${at - 1}\0${part}`);
  return outline.replace(/"[^"]*"|'[^']*'|\[\s*\0\d+\0\s*\]|\0\d+\0/g, (token) => {
    if (token[0] === "[") return `[${asNumber(fill(token.slice(1, -1)))}]`;
    return token.includes("\0") ? write(fill(token[0] === "\0" ? token : token.slice(1, -1))) : token;
  });
}

/** A regular expression that stands for just this text. */
export function exactly(words: string): string {
  return `(?:${words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`;
}

/** Compares as text, but for zeros at the end of a fraction. */
export function isSame(a: unknown, b: unknown): boolean {
  const short = (value: unknown) => asText(value).replace(/^-?(0|[1-9]\d*)\.\d+$/, (all) => all.replace(/\.?0*$/, ""));
  return short(a) === short(b);
}

/** Puts two numbers, ISO dates or times in order. */
export function orderOf(a: unknown, b: unknown): number {
  const [left, right] = [asText(a).trim(), asText(b).trim()];
  const both = (form: RegExp) => form.test(left) && form.test(right);
  const moment = (date: string) => Date.parse(date.length === 10 ? `${date}T00:00` : date);
  if (both(/^\d{4}-\d\d-\d\d/)) return moment(left) - moment(right);
  if (both(/^\d\d?:\d\d/)) return moment(`2000-01-01 ${left}`) - moment(`2000-01-01 ${right}`);
  return asNumber(left) - asNumber(right);
}

export function hasPart(whole: unknown, part: unknown): boolean {
  return Array.isArray(whole) ? whole.some((item) => isSame(item, part)) : asText(whole).includes(asText(part));
}

export function lengthOf(value: unknown): number {
  return value && typeof value === "object" ? Object.keys(value).length : [...asText(value)].length;
}

export function isEmpty(value: unknown): boolean {
  return lengthOf(typeof value === "string" ? value.trim() : value) === 0;
}

export function randomText(size: unknown): string {
  return Array.from({ length: asNumber(size) }, () => Math.floor(Math.random() * 36).toString(36)).join("");
}

export function zeroPadded(value: unknown, size: unknown): string {
  const zeros = "0".repeat(Math.max(0, asNumber(size) - lengthOf(asText(value))));
  return asText(value).replace(/^(-(?=[\d.]+$))?/, (sign) => sign + zeros);
}

export function replaced(value: unknown, old: unknown, by: unknown): string {
  return asText(old) ? asText(value).split(asText(old)).join(asText(by)) : asText(value);
}

export function joinedWith(list: unknown, separator: unknown = ", "): string {
  return (list as unknown[]).map(asText).join(asText(separator));
}

/** Adds, with as many decimal places as the terms have. */
export function sumOf(a: unknown, b: unknown): string {
  const places = (term: unknown) => asText(term).trim().split(".")[1]?.length ?? 0;
  return (asNumber(a) + asNumber(b)).toFixed(Math.max(places(a), places(b)));
}

/** The present code of an authenticator app, from its key or its otpauth address. */
export function oneTimeCode(key: string): string {
  const given = key.startsWith("otpauth:") ? new URL(key).searchParams : new URLSearchParams({ secret: key });
  const letters = (given.get("secret") ?? "").toUpperCase().match(/[A-Z2-7]/g) ?? [];
  const bits = letters.map((each) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(each).toString(2).padStart(5, "0"));
  const seed = Buffer.from((bits.join("").match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 1000 / Number(given.get("period") ?? 30)), 4);
  const hash = createHmac(given.get("algorithm") ?? "sha1", seed)
    .update(counter)
    .digest();
  const digits = Number(given.get("digits") ?? 6);
  return String((hash.readUInt32BE((hash.at(-1) ?? 0) & 15) & 0x7fffffff) % 10 ** digits).padStart(digits, "0");
}
