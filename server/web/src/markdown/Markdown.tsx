import type { Token } from "marked";
import { memo, useState } from "react";
import { stripEscapes } from "../ui/text.ts";
import { parse } from "./parse.ts";
import { renderToken } from "./tokens.tsx";
import "./markdown.css";

/** Untrusted Markdown. It becomes React elements and never HTML, so it can neither run nor fetch anything. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = stripEscapes(text).replaceAll("\r\n", "\n");
  const [parsed, setParsed] = useState(() => parse(plain));
  if (parsed.text !== plain) setParsed(parse(plain, parsed));
  return (
    <div className="markdown">
      {parsed.blocks.map((token, index) => (
        <Block key={index} token={token} />
      ))}
    </div>
  );
});

const Block = memo(function Block({ token }: { token: Token }) {
  return renderToken(token, 0);
});
