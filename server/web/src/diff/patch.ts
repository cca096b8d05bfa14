export interface DiffLine {
  kind: "context" | "added" | "removed";
  /** Without its line end. */
  text: string;
  oldNumber?: number;
  newNumber?: number;
  /** Absent for a line feed alone. */
  end?: "crlf" | "none";
  /** The line on the other side that this one replaces, or is replaced by. */
  counterpart?: Pick<DiffLine, "text" | "end">;
}

/** A run of a file's lines. A side with no lines starts where its next line would be. */
export interface Hunk {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
  /** What git takes the enclosing function to be. */
  heading: string;
  /** Lines that each start with a sign or a space. */
  body: string;
}

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?([^\n]*)\n?/;
const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed" };

export const splitLines = (text: string) => (text ? text.replace(/\n$/, "").split("\n") : []);

/** Reads only the headers, so it is quick enough for thousands of files. */
export function parseHunks(patch: string): Hunk[] {
  return patch.split(/\n(?=@@ )/).flatMap((text) => {
    const header = HEADER.exec(text);
    if (!header) return [];
    const [oldCount, newCount] = [Number(header[2] ?? 1), Number(header[4] ?? 1)];
    return {
      oldStart: Number(header[1]) + (oldCount === 0 ? 1 : 0),
      oldCount,
      newStart: Number(header[3]) + (newCount === 0 ? 1 : 0),
      newCount,
      heading: header[5] ?? "",
      body: text.slice(header[0].length),
    };
  });
}

const parsed = new WeakMap<Hunk, DiffLine[]>();

/** Parses a hunk when it is first needed. Its lines then stay the same objects. */
export function linesOf(hunk: Hunk): DiffLine[] {
  const lines = parsed.get(hunk) ?? parseLines(hunk);
  parsed.set(hunk, lines);
  return lines;
}

function parseLines({ oldStart, newStart, body }: Hunk): DiffLine[] {
  const lines: DiffLine[] = [];
  let [oldNumber, newNumber] = [oldStart, newStart];
  for (const raw of splitLines(body)) {
    if (raw.startsWith("\\")) {
      const last = lines.at(-1);
      if (last) last.end = "none";
      continue;
    }
    const line: DiffLine = { kind: KINDS[raw.charAt(0)] ?? "context", text: raw.slice(1).replace(/\r$/, "") };
    if (raw.endsWith("\r")) line.end = "crlf";
    if (line.kind !== "added") line.oldNumber = oldNumber++;
    if (line.kind !== "removed") line.newNumber = newNumber++;
    lines.push(line);
  }
  for (const [left, right] of pairUp(lines)) {
    if (!left || !right || left === right) continue;
    left.counterpart = { text: right.text, end: right.end };
    right.counterpart = { text: left.text, end: left.end };
  }
  return lines;
}

export type Pair = [before: DiffLine | undefined, after: DiffLine | undefined];

/** The rows of a split view: each run of removed lines lies beside the added lines that follow it. */
export function pairUp(lines: DiffLine[]): Pair[] {
  const pairs: Pair[] = [];
  let unpaired = 0;
  for (const line of lines) {
    if (line.kind === "removed") {
      pairs.push([line, undefined]);
      continue;
    }
    const waiting = line.kind === "added" && pairs[unpaired];
    if (waiting) {
      waiting[1] = line;
      unpaired++;
    } else {
      unpaired = pairs.push([line.kind === "context" ? line : undefined, line]);
    }
  }
  return pairs;
}
