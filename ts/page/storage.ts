// Reading what an origin has stored, and writing it into another browser context, for a saved login.

/** A value as JSON: a primitive as it is, and anything else as the name of its kind with its content. */
type Packed = null | boolean | number | string | [string, unknown];

interface Store {
  name: string;
  keyPath: string | string[] | null;
  autoIncrement: boolean;
  indexes: { name: string; keyPath: string | string[]; unique: boolean; multiEntry: boolean }[];
  records: [Packed, Packed][];
}

interface Database {
  version: number;
  stores: Store[];
}

/** Each database is JSON text, by its name. */
interface Stored {
  local: Record<string, string>;
  session: Record<string, string>;
  databases: Record<string, string>;
}

function pack(value: unknown): Packed {
  if (value === null || typeof value === "boolean" || typeof value === "string") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : ["number", String(value)];
  if (typeof value === "bigint") return ["bigint", String(value)];
  if (value === undefined) return ["undefined", null];
  if (Array.isArray(value)) return ["array", value.map(pack)];
  if (value instanceof Date) return ["date", value.getTime()];
  if (value instanceof Map) return ["map", pack([...value])];
  if (value instanceof Set) return ["set", pack([...value])];
  if (value instanceof ArrayBuffer) return ["buffer", [...new Uint8Array(value)]];
  if (value instanceof Uint8Array) return ["bytes", [...value]];
  if (Object.getPrototypeOf(value) === Object.prototype) return ["object", pack(Object.entries(value))];
  throw new TypeError("the value cannot leave the browser");
}

function unpack(packed: Packed): unknown {
  if (!Array.isArray(packed)) return packed;
  const [kind, content] = packed;
  const entries = () => unpack(content as Packed) as [string, unknown][];
  const makers: Record<string, () => unknown> = {
    number: () => Number(content),
    bigint: () => BigInt(content as string),
    array: () => (content as Packed[]).map(unpack),
    date: () => new Date(content as number),
    map: () => new Map(entries()),
    set: () => new Set(entries()),
    buffer: () => new Uint8Array(content as number[]).buffer,
    bytes: () => new Uint8Array(content as number[]),
    object: () => Object.fromEntries(entries()),
  };
  return makers[kind]?.();
}

function answerOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function readStore(store: IDBObjectStore): Promise<Store> {
  const indexes = Array.from(store.indexNames, (name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return { name, keyPath, unique, multiEntry };
  });
  const [keys, values] = await Promise.all([answerOf(store.getAllKeys()), answerOf(store.getAll())]);
  const { name, keyPath, autoIncrement } = store;
  return { name, keyPath, autoIncrement, indexes, records: keys.map((key, at) => [pack(key), pack(values[at])]) };
}

async function readDatabase(name: string): Promise<Database> {
  const database = await answerOf(indexedDB.open(name));
  try {
    const stores = Array.from(database.objectStoreNames, (store) => database.transaction(store).objectStore(store));
    return { version: database.version, stores: await Promise.all(stores.map(readStore)) };
  } finally {
    database.close();
  }
}

async function writeDatabase(name: string, { version, stores }: Database): Promise<void> {
  await answerOf(indexedDB.deleteDatabase(name));
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes, records } of stores) {
      const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const [key, value] of records) {
        store.put(unpack(value), keyPath === null ? (unpack(key) as IDBValidKey) : undefined);
      }
    }
  };
  (await answerOf(request)).close();
}

function itemsOf(storage: Storage): Record<string, string> {
  const keys = Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? "");
  return Object.fromEntries(keys.map((key) => [key, storage.getItem(key) ?? ""]));
}

/** A database that holds what cannot be copied, such as a CryptoKey, is left out. */
export async function readStorage(): Promise<Stored> {
  const databases: [string, string][] = [];
  for (const { name = "" } of await indexedDB.databases()) {
    await readDatabase(name)
      .then((database) => databases.push([name, JSON.stringify(database)]))
      .catch(() => {});
  }
  return { local: itemsOf(localStorage), session: itemsOf(sessionStorage), databases: Object.fromEntries(databases) };
}

export async function writeStorage({ local, session, databases }: Stored): Promise<void> {
  for (const [key, value] of Object.entries(local)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(session)) sessionStorage.setItem(key, value);
  for (const [name, text] of Object.entries(databases)) await writeDatabase(name, JSON.parse(text));
}
