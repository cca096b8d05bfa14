import { Lexer, type Token } from "marked";

export interface Parsed {
  text: string;
  blocks: Token[];
  /** How many blocks no further text can change, and how much of the text they are. */
  settled: { blocks: number; length: number };
}

export const NOTHING_PARSED: Parsed = { text: "", blocks: [], settled: { blocks: 0, length: 0 } };

/** If `text` continues the previous one, only its unsettled end is parsed again. */
export function parse(text: string, previous = NOTHING_PARSED): Parsed {
  const { settled } = text.startsWith(previous.text) ? previous : NOTHING_PARSED;
  const fresh = lex(text.slice(settled.length));
  // A link's definition bears on every block.
  const hasDefinitions = Object.keys(fresh.links).length > 0;
  if (hasDefinitions && settled.blocks > 0) return parse(text);
  const blocks = [...previous.blocks.slice(0, settled.blocks), ...fresh];
  return { text, blocks, settled: hasDefinitions ? settled : settle(text, blocks, settled) };
}

/** Blocks settle at a blank line, once a whole line follows it: until then, that may yet continue a list. */
function settle(text: string, blocks: Token[], known: Parsed["settled"]) {
  let settled = known;
  let length = known.length;
  for (let index = known.blocks; index < blocks.length; index++) {
    const { raw, type } = blocks[index] as Token;
    const startsAfresh = type !== "space" && /^\S/.test(raw) && text.endsWith("\n\n", length);
    if (startsAfresh && text.includes("\n", length)) settled = { blocks: index, length };
    // The parser rewrites a few things, and then its blocks no longer say where they are.
    if (!text.startsWith(raw, length)) break;
    length += raw.length;
  }
  return settled;
}

function lex(text: string) {
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Absurd nesting overflows the parser's stack.
    return Object.assign([{ type: "code", raw: text, text }], { links: {} });
  }
}
