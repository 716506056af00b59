// The test of an "elements" assertion. Its source runs in the page's own world, so it may use nothing from outside.

interface Traits {
  attributes?: Record<string, unknown>;
  properties?: Record<string, unknown>;
}

/** Names the first attribute or property that differs, if one does. */
export function lackingTrait(this: Element, { attributes = {}, properties = {} }: Traits): string {
  // Guess by guess, the answers would tell what a password field holds.
  if (Reflect.get(this, "type") === "password" && Object.hasOwn(properties, "value") && properties.value !== "") {
    throw new Error("a password field is never read");
  }
  for (const [name, value] of Object.entries(attributes)) {
    // The bundler renames a plain call to an alias that only Rote's world has.
    if (Reflect.get(this, "getAttribute").call(this, name) !== String(value)) return `attribute ${name}`;
  }
  const pending = Object.entries(properties).map(([name, value]) => [name, value, Reflect.get(this, name)]);
  for (const [name, wanted, had] of pending) {
    if (wanted === had) continue;
    if (!(wanted instanceof Object) || Object(had) !== had) return `property ${name}`;
    for (const [key, value] of Object.entries(wanted)) pending.push([`${name}.${key}`, value, had[key]]);
  }
  return "";
}
