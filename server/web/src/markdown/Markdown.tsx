import { Lexer, type Token } from "marked";
import { memo } from "react";
import { renderToken } from "./tokens.tsx";
import "./markdown.css";

/** Untrusted Markdown. It becomes React elements and never HTML, so it can neither run nor fetch anything. */
export function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      {parse(text).map((token, index) => (
        <Block key={index} token={token} />
      ))}
    </div>
  );
}

// While a reply streams, only its last block changes.
const Block = memo(
  function Block({ token }: { token: Token }) {
    return renderToken(token, 0);
  },
  (before, after) => before.token.raw === after.token.raw,
);

function parse(text: string): Token[] {
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Absurd nesting overflows the parser's stack.
    return [{ type: "code", raw: text, text }];
  }
}
