export interface Token {
  text: string;
  /** Lezer's `tok-*` classes, or nothing for plain text. */
  className: string;
}

/** A file's path, or a language's name as a Markdown fence gives it. */
export type Syntax = { path: string; language?: undefined } | { language: string; path?: undefined };

export const plainLine = (text: string): Token[] => [{ text, className: "" }];
