import { splitAtTerms } from "./terms.ts";

/** Little enough that the match is in view on a phone. */
const LEAD_CHARS = 24;

export function Excerpt({ text, query }: { text: string; query: string }) {
  const [lead = "", ...rest] = splitAtTerms(text, query);
  return (
    <>
      {rest.length > 0 && lead.length > LEAD_CHARS ? `…${lead.slice(-LEAD_CHARS).replace(/^\S*\s/, "")}` : lead}
      {rest.map((piece, index) => (index % 2 === 0 ? <mark key={index}>{piece}</mark> : piece))}
    </>
  );
}
