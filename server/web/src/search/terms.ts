/** `text` in pieces, of which every second is a word or a "quoted phrase" of `query`, in any case. */
export function splitAtTerms(text: string, query: string): string[] {
  const terms = query
    .split(/["“”]/)
    .flatMap((part, index) => (index % 2 === 1 ? part.trim() : part.split(/\s+/)))
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  if (terms.length === 0) return [text];
  return text.split(new RegExp(`(${terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i"));
}
