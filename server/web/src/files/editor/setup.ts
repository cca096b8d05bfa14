import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  LanguageDescription,
  syntaxHighlighting,
} from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { nameOf } from "../tree.ts";
import "../../highlight/highlight.css";
import "./editor.css";

/** The first indented line shows the file's habit. A lone space is more likely a comment's margin. */
const indentOf = (text: string) => /^(\t| {4}| {2})/m.exec(text)?.[1] ?? "  ";

export const setup = (path: string, text: string): Extension => [
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  highlightSelectionMatches(),
  syntaxHighlighting(classHighlighter),
  bracketMatching(),
  history(),
  indentOnInput(),
  indentUnit.of(indentOf(text)),
  search({ top: true }),
  // CodeMirror lets Tab leave just after Escape.
  keymap.of([...defaultKeymap, ...searchKeymap, ...historyKeymap, indentWithTab]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({
    "aria-label": path,
    "aria-description": "Press Escape and then Tab to leave",
    tabindex: "0",
  }),
];

export const loadLanguage = async (path: string) => LanguageDescription.matchFilename(languages, nameOf(path))?.load();
