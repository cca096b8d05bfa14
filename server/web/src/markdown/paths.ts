/** Something like `src/App.jsx:12`. It has a slash or an extension, and may or may not be a file. */
export const PATH_PATTERN =
  /(?<![\w@./[\]$+-])([\w@./[\]$+-]{0,200}[./][\w-]{1,40}(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)?)/;

export interface Place {
  path: string;
  line: number | undefined;
}

/** The file of the chat that `text` names, if any. */
export function findPlace(text: string, files: ReadonlySet<string>): Place | undefined {
  const [, path = "", line] = /^(?:\.\/|\/workspace\/)?(.*?)(?:(?::|#L)(\d+)(?:[:-]L?\d+)?)?$/.exec(text) ?? [];
  return files.has(path) ? { path, line: line ? Number(line) : undefined } : undefined;
}
