// One question asks for the same styles, texts and names many times. These caches last until the page may
// have changed: every entry point and every await is followed by forget().

const caches: Map<unknown, unknown>[] = [];

export function remembered<K, V>(compute: (key: K) => V): (key: K) => V {
  const cache = new Map<K, V>();
  caches.push(cache);
  return (key) => {
    if (cache.has(key)) return cache.get(key) as V;
    const value = compute(key);
    cache.set(key, value);
    return value;
  };
}

export function rememberedOnce<V>(compute: () => V): () => V {
  const cached = remembered<null, V>(compute);
  return () => cached(null);
}

export function forget(): void {
  for (const cache of caches) if (cache.size) cache.clear();
}
