// A form's fields hide its properties, in every world: with <input name="matches">, form.matches is that input.
// So the bundler writes each property in masked.json as "rote$name", and this gives the DOM those names.
import masked from "./masked.json";

export function installAliases(): void {
  for (const { prototype } of [Node, Element, Document, DocumentFragment, Range]) {
    for (const name of masked) {
      const descriptor = Object.getOwnPropertyDescriptor(prototype, name);
      if (descriptor) Object.defineProperty(prototype, `rote$${name}`, descriptor);
    }
  }
}
