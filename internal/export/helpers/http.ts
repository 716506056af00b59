// Helpers for requests and mocks. An export gets a copy of each paragraph that it needs.
import type { Page } from "@playwright/test";
import { expect } from "@playwright/test";
import { asText, exactly, type Vars, weave, withoutSecrets } from "./values";

export type Message = { method?: string; headers?: Record<string, string>; body?: unknown; status?: string };

/** Sends a request with the page's cookies, and checks its status. */
export async function sendRequest(
  page: Page,
  url: string,
  message: Message & { timeout?: number } = {},
): Promise<Vars> {
  const { body: data, status, ...options } = message;
  const response = await page.request.fetch(url, { ...options, data, maxRedirects: /\b3/.test(status ?? "") ? 0 : 10 });
  const wanted = (status ?? "2xx")
    .replace("any", "xxx")
    .replaceAll("x", ".")
    .replace(/\s*,\s*/g, "|");
  expect(String(response.status()), `the status of ${url}`).toMatch(new RegExp(`^(${wanted})$`));
  const { "set-cookie": _, ...headers } = response.headers();
  const raw = await response.text();
  const body = /json/.test(headers["content-type"] ?? "") && raw ? JSON.parse(raw) : raw;
  return { status: response.status(), headers, body };
}

export async function postWebhook(url: string, vars: Vars): Promise<void> {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(withoutSecrets(vars)) });
  expect(response.ok, `the webhook has answered ${response.status}`).toBe(true);
}

/** Answers the requests for a path or a URL, in which * stands for anything. */
export async function mockRoute(
  page: Page,
  pattern: string,
  { method, headers, body, status }: Message,
): Promise<void> {
  const source = pattern.split("*").map(exactly).join(".*");
  const form = new RegExp(`^${source}$`);
  const fits = (url: URL) =>
    form.test((pattern[0] === "/" ? "" : url.origin) + url.pathname + (pattern.includes("?") ? url.search : ""));
  await page.context().route(fits, (route) => {
    if (method && route.request().method() !== method) return route.fallback();
    if (status === "fail") return route.abort();
    const content = typeof body === "string" || body === undefined ? { body } : { json: body };
    return route.fulfill({ status: Number(status ?? 200), headers, ...content });
  });
}

/** JSON in which a value is part of its string or, outside quotes, one value. */
export function jsonText(parts: TemplateStringsArray, ...values: unknown[]): string {
  return weave(parts, values, (value, before, original) => {
    if (before.replace(/\\./g, "").split('"').length % 2 === 0) return JSON.stringify(value).slice(1, -1);
    return /^(-?(0|[1-9]\d*)(\.\d+)?|true|false|null)$/.test(value) ? value : JSON.stringify(original);
  });
}

export function formText(parts: TemplateStringsArray, ...values: unknown[]): string {
  return weave(parts, values, (value) => encodeURIComponent(value));
}

export function markupText(parts: TemplateStringsArray, ...values: unknown[]): string {
  return weave(parts, values, (value) => value.replace(/[<>&'"]/g, (sign) => `&#${sign.charCodeAt(0)};`));
}

export function formOf(fields: Vars | string): string {
  if (typeof fields === "string") return fields;
  const pairs = Object.entries(fields).flatMap(([name, value]) => [value].flat().map((each) => [name, asText(each)]));
  return String(new URLSearchParams(pairs));
}
