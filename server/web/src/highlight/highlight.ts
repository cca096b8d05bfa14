import { LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import { nameOf } from "../files/tree.ts";
import { plainLine, type Syntax, type Token } from "./tokens.ts";

const SLICE_MS = 5;
const LINES_AT_ONCE = 100;
/** A longer one is minified, and would be thousands of elements. */
const MAX_LINE_LENGTH = 2000;

function describe({ path, language = "" }: Syntax) {
  if (path) return LanguageDescription.matchFilename(languages, nameOf(path));
  return (
    LanguageDescription.matchLanguageName(languages, language, false) ??
    LanguageDescription.matchFilename(languages, `file.${language}`)
  );
}

/** Each line's tokens, or nothing if the language is unknown. It works in slices, so that the page stays responsive. */
export async function highlight(text: string, syntax: Syntax, signal: AbortSignal): Promise<Token[][] | undefined> {
  const support = await describe(syntax)?.load();
  if (!support) return undefined;

  let deadline = 0;
  async function pause() {
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    deadline = performance.now() + SLICE_MS;
  }

  await pause();
  const parse = support.language.parser.startParse(text);
  let tree;
  while (!(tree = parse.advance())) if (performance.now() > deadline) await pause();

  const lines: Token[][] = [];
  let from = 0;
  for (const line of text.split("\n")) {
    const tokens: Token[] = [];
    const add = (piece: string, className: string) => void tokens.push({ text: piece, className });
    if (line.length > MAX_LINE_LENGTH) tokens.push(...plainLine(line));
    else highlightCode(text, tree, classHighlighter, add, () => {}, from, from + line.length);
    from += line.length + 1;
    if (lines.push(tokens) % LINES_AT_ONCE === 0 && performance.now() > deadline) await pause();
  }
  return lines;
}
