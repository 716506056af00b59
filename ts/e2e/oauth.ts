// Connects the official TypeScript client to a new `rote serve` through OAuth, with a real browser in the place of the
// user, and prints what it saw. With ROTE_SHOTS, it saves a screenshot of each page there.
// Arguments: the link that makes the first admin, the browser's path, then the browser's arguments.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type OAuthClientProvider, UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { chromium, type Page } from "playwright-core";

const email = "ada@example.com";
const password = "correct horse battery";
const clientName = "Agent <b>one</b>";

/** Keeps in memory what a real client keeps on disk. */
class Memory implements OAuthClientProvider {
  client: OAuthClientInformationMixed | undefined;
  saved: OAuthTokens | undefined;
  verifier = "";
  authorization = "";
  readonly redirectUrl: string;

  constructor(redirectUrl: string) {
    this.redirectUrl = redirectUrl;
  }
  get clientMetadata() {
    return { client_name: clientName, redirect_uris: [this.redirectUrl], token_endpoint_auth_method: "none" };
  }
  state = () => "the state";
  clientInformation = () => this.client;
  tokens = () => this.saved;
  codeVerifier = () => this.verifier;
  saveClientInformation(client: OAuthClientInformationMixed) {
    this.client = client;
  }
  saveTokens(tokens: OAuthTokens) {
    this.saved = tokens;
  }
  saveCodeVerifier(verifier: string) {
    this.verifier = verifier;
  }
  redirectToAuthorization(url: URL) {
    this.authorization = url.href;
  }
  invalidateCredentials() {
    this.saved = undefined;
  }
}

/** Takes the response, and sends the browser on to another origin, as hosted clients do. */
async function listenForResponses(): Promise<{ url: string; responses: URLSearchParams[] }> {
  const responses: URLSearchParams[] = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", url);
    if (pathname === "/back") {
      responses.push(searchParams);
      response.writeHead(302, { Location: `http://localhost:${port}/done` });
    }
    response.end("Connected");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/back`;
  return { url, responses };
}

async function photograph(page: Page, name: string): Promise<void> {
  const { ROTE_SHOTS: folder } = process.env;
  if (!folder) return;
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
  }
}

async function press(page: Page, name: string): Promise<void> {
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name, exact: true }).click()]);
}

async function submit(page: Page, typed: string, button: string): Promise<void> {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(typed);
  await press(page, button);
}

/** Gives whether the client has turned to the user. */
const asksTheUser = (attempt: Promise<unknown>): Promise<boolean> =>
  attempt.then(
    () => false,
    (error: unknown) => (error instanceof UnauthorizedError ? true : Promise.reject(error)),
  );

async function connect(page: Page, endpoint: URL, signIn: () => Promise<void>) {
  const back = await listenForResponses();
  const memory = new Memory(back.url);
  const transport = () => new StreamableHTTPClientTransport(endpoint, { authProvider: memory });
  const client = new Client({ name: "official", version: "1" });
  const first = transport();
  const askedAtFirst = await asksTheUser(client.connect(first as Transport));
  await page.goto(memory.authorization);
  await signIn();
  const consent = await page.getByRole("main").innerText();
  await photograph(page, "consent");
  await press(page, "Approve");
  const { code = "", ...response } = Object.fromEntries(back.responses[0] ?? []);
  const endedAt = new URL(page.url()).pathname;
  await first.finishAuth(code);
  await client.connect(transport() as Transport);
  await client.callTool({ name: "create_project", arguments: { name: `Made at ${endpoint.pathname}` } });

  // The server answers a token that it does not know as it does one that has expired.
  const old = memory.saved as OAuthTokens;
  memory.saved = { ...old, access_token: `${old.access_token}X` };
  const list = () => client.callTool({ name: "list_projects", arguments: {} });
  const { projects } = (await list()).structuredContent as { projects: { name: string }[] };
  const rotated = memory.saved.refresh_token !== old.refresh_token;
  const api = await fetch(new URL("/api/v1/workspace/job", endpoint), {
    method: "POST",
    headers: { Authorization: `Bearer ${memory.saved.access_token}` },
  });

  const form = { grant_type: "refresh_token", refresh_token: `${old.refresh_token}` };
  const body = new URLSearchParams({ ...form, client_id: `${memory.client?.client_id}` });
  await fetch(new URL("/oauth/token", endpoint), { method: "POST", body });
  const askedAfterReuse = await asksTheUser(list());
  await client.close();
  const names = projects.map(({ name }) => name);
  return { consent, response, endedAt, projects: names, api: api.status, askedAtFirst, rotated, askedAfterReuse };
}

async function main(setupLink: string, executablePath: string, args: string[]): Promise<void> {
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage({ viewport: { width: 900, height: 640 } });
  await page.goto(setupLink);
  await photograph(page, "setup");
  await submit(page, password, "Create account");
  await press(page, "Sign out");

  let refusal = "";
  const connections = [
    await connect(page, new URL("/mcp", setupLink), async () => {
      await photograph(page, "login");
      await submit(page, "not the password", "Sign in");
      refusal = await page.getByRole("alert").innerText();
      await photograph(page, "login-refused");
      await submit(page, password, "Sign in");
    }),
    await connect(page, new URL("/api/mcp/http", setupLink), async () => {}),
  ];
  await browser.close();
  console.log(JSON.stringify({ refusal, connections }));
}

const [setupLink = "", executablePath = "", ...args] = process.argv.slice(2);
main(setupLink, executablePath, args).catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
