/**
 * Cookies ignore ports, so a preview that is addressed by port has `prefix` before its cookies' names. This hides
 * that from the page's own scripts.
 */
export function keepCookiesApart(prefix: string) {
  const real = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(Document.prototype, "cookie", {
    configurable: true,
    get(this: Document) {
      const all = String(real?.get?.call(this)).split("; ");
      return all.flatMap((pair) => (pair.startsWith(prefix) ? pair.slice(prefix.length) : [])).join("; ");
    },
    set(this: Document, cookie: unknown) {
      real?.set?.call(this, prefix + String(cookie).trimStart());
    },
  });
}
