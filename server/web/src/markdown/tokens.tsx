import type { MarkedToken, Token, Tokens } from "marked";
import { Fragment, type ReactNode } from "react";
import { CodeBlock } from "./CodeBlock.tsx";
import { FileLink, LinkedFiles } from "./FileLink.tsx";
import { safeHref } from "./links.ts";
import { PATH_PATTERN } from "./paths.ts";

/** Browsers give up on very deep trees. */
const MAX_DEPTH = 24;

export function renderToken(anyToken: Token, depth: number): ReactNode {
  const token = anyToken as MarkedToken;
  if (depth > MAX_DEPTH) return token.raw;
  const inner = (tokens: Token[]) =>
    tokens.map((child, index) => <Fragment key={index}>{renderToken(child, depth + 1)}</Fragment>);

  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{inner(token.tokens)}</p>;
    case "heading":
      // A reply's headings rank below the page's own.
      return token.depth <= 2 ? <h3>{inner(token.tokens)}</h3> : <h4>{inner(token.tokens)}</h4>;
    case "blockquote":
      return <blockquote>{inner(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol start={token.start || undefined}>{inner(token.items)}</ol>
      ) : (
        <ul>{inner(token.items)}</ul>
      );
    case "list_item":
      return <li>{inner(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" aria-label="Done" checked={token.checked} disabled />;
    case "code":
      return <CodeBlock text={token.text} language={token.lang?.split(/\s/, 1)[0] ?? ""} />;
    case "table":
      return renderTable(token, inner);
    case "hr":
      return <hr />;
    case "strong":
      return <strong>{inner(token.tokens)}</strong>;
    case "em":
      return <em>{inner(token.tokens)}</em>;
    case "del":
      return <del>{inner(token.tokens)}</del>;
    case "codespan":
      return (
        <FileLink target={token.text}>
          <code>{token.text}</code>
        </FileLink>
      );
    case "br":
      return <br />;
    case "link":
      return renderLink(token.href, inner(token.tokens));
    case "image":
      return renderLink(token.href, `Image: ${token.text || token.href}`);
    case "text":
      return token.tokens ? inner(token.tokens) : linkPaths(decodeEntities(token.text));
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p className="as-typed">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return anyToken.raw;
  }
}

function renderLink(target: string, label: ReactNode) {
  const href = safeHref(target);
  // Links do not nest.
  const plainLabel = <LinkedFiles value={undefined}>{label}</LinkedFiles>;
  if (!href) return <FileLink target={target}>{plainLabel}</FileLink>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {plainLabel}
    </a>
  );
}

function linkPaths(text: string) {
  return text.split(PATH_PATTERN).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <FileLink key={index} target={piece}>
        {piece}
      </FileLink>
    ),
  );
}

function renderTable({ header, rows }: Tokens.Table, inner: (tokens: Token[]) => ReactNode) {
  const cells = (row: Tokens.TableCell[], Cell: "th" | "td") =>
    row.map((cell, index) => (
      <Cell key={index} data-align={cell.align}>
        {inner(cell.tokens)}
      </Cell>
    ));
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it
    <table tabIndex={0}>
      <thead>
        <tr>{cells(header, "th")}</tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>{cells(row, "td")}</tr>
        ))}
      </tbody>
    </table>
  );
}

/** The browser's parser sees one entity at a time, and so never a tag. */
function decodeEntities(text: string) {
  const decode = (entity: string) => new DOMParser().parseFromString(entity, "text/html").body.textContent || entity;
  return text.replace(/&#?\w{1,32};/g, decode);
}
