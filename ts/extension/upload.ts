// Fills a file input with bytes, for when Chrome will not take paths from the extension.

export interface Upload {
  /** The input, as an object of Rote's isolated world. */
  input: string;
  /** Each file's data is in base64. */
  files: { name: string; type: string; modified: number; data: string }[];
}

export type Send = (method: string, params: object) => Promise<unknown>;

interface Called {
  result: { objectId?: string };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

/** A multiple of 4, so that each piece decodes alone, and far below Chrome's limit on a message. */
const PIECE_CHARS = 4 << 20;

// These three run in the page, and so can use nothing around them.

function makeParts(count: number): Blob[][] {
  return Array.from({ length: count }, () => []);
}

function addPart(parts: Blob[][], index: number, data: string): void {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  parts[index]?.push(new Blob([bytes]));
}

function fill(this: HTMLInputElement, parts: Blob[][], files: Omit<Upload["files"][number], "data">[]): void {
  const transfer = new DataTransfer();
  for (const [index, { name, type, modified }] of files.entries()) {
    transfer.items.add(new File(parts[index] ?? [], name, { type, lastModified: modified }));
  }
  this.files = transfer.files;
  this.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  this.dispatchEvent(new Event("change", { bubbles: true }));
}

export async function setFiles(send: Send, { input, files }: Upload): Promise<void> {
  const call = async (run: (...args: never[]) => unknown, ...args: object[]) => {
    const params = { objectId: input, functionDeclaration: String(run), arguments: args };
    const { result, exceptionDetails } = (await send("Runtime.callFunctionOn", params)) as Called;
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return { objectId: result.objectId };
  };
  const parts = await call(makeParts, { value: files.length });
  try {
    for (const [index, { data }] of files.entries()) {
      for (let at = 0; at < data.length; at += PIECE_CHARS) {
        await call(addPart, parts, { value: index }, { value: data.slice(at, at + PIECE_CHARS) });
      }
    }
    await call(fill, parts, { value: files.map(({ name, type, modified }) => ({ name, type, modified })) });
  } finally {
    send("Runtime.releaseObject", parts).catch(() => {});
  }
}
