// CodeMirror knows one kind of line end and no byte-order mark. This keeps the rest beside its document.

import { invertedEffects } from "@codemirror/commands";
import {
  type ChangeDesc,
  type EditorState,
  type Extension,
  MapMode,
  StateEffect,
  StateField,
  Text,
  Transaction,
  type TransactionSpec,
} from "@codemirror/state";

const BOM = "\uFEFF";

interface Format {
  hasBom: boolean;
  /** Whether most lines end in CRLF, and so new ones do. */
  isCrlf: boolean;
  /** The positions of the line ends that are of the other kind. */
  odd: ReadonlySet<number>;
}

/** A carriage return on its own is a character, as it is to git. */
function read(file: string): { doc: Text; format: Format } {
  const hasBom = file.startsWith(BOM);
  const raw = file.slice(hasBom ? 1 : 0).split("\n");
  const [crlf, lf]: [number[], number[]] = [[], []];
  let at = -1;
  const lines = raw.map((line, index) => {
    if (index === raw.length - 1) return line;
    const text = line.endsWith("\r") ? line.slice(0, -1) : line;
    at += text.length + 1;
    (text === line ? lf : crlf).push(at);
    return text;
  });
  const isCrlf = crlf.length > lf.length;
  return { doc: Text.of(lines), format: { hasBom, isCrlf, odd: new Set(isCrlf ? lf : crlf) } };
}

const follow = (at: number, changes: ChangeDesc) => changes.mapPos(at, 1, MapMode.TrackAfter);
const setFormat = StateEffect.define<Format>();
const restoreOdd = StateEffect.define<number[]>({
  map: (ends, changes) => ends.flatMap((at) => follow(at, changes) ?? []),
});

const formatField = StateField.define<Format>({
  create: () => read("").format,
  update(format, transaction) {
    const { changes, docChanged, effects } = transaction;
    const replaced = effects.find((effect) => effect.is(setFormat));
    if (replaced) return replaced.value;
    if (!docChanged) return format;
    const odd = new Set<number>(effects.flatMap((effect) => (effect.is(restoreOdd) ? effect.value : [])));
    for (const at of format.odd) {
      const after = follow(at, changes);
      if (after === null) continue;
      odd.add(after);
      // Enter at the end of a line gives it a new line end, which should be like its old one.
      const before = changes.mapPos(at, -1);
      if (before === after || transaction.isUserEvent("undo")) continue;
      if (transaction.newDoc.sliceString(before, before + 1) === "\n") odd.add(before);
    }
    return { ...format, odd };
  },
});

const undoRestoresOdd = invertedEffects.of(({ startState, changes, docChanged }) => {
  const lost = docChanged ? [...startState.field(formatField).odd].filter((at) => follow(at, changes) === null) : [];
  return lost.length > 0 ? [restoreOdd.of(lost)] : [];
});

/** What an editor's state needs to hold `file`. */
export function openText(file: string): { doc: Text; lineEnds: Extension } {
  const { doc, format } = read(file);
  return { doc, lineEnds: [formatField.init(() => format), undoRestoresOdd] };
}

/** The file as it would be saved. */
export function fileText(state: EditorState): string {
  const { hasBom, isCrlf, odd } = state.field(formatField);
  const text = state.doc.toString().replace(/\n/g, (_, at: number) => (odd.has(at) === isCrlf ? "\n" : "\r\n"));
  return hasBom ? BOM + text : text;
}

/** Takes in another version of the file. Only what differs is replaced, so the cursor and the view stay put. */
export function replaceText(state: EditorState, file: string): TransactionSpec {
  const { doc, format } = read(file);
  const [before, after] = [state.doc.toString(), doc.toString()];
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return {
    changes: { from: head, to: before.length - tail, insert: doc.slice(head, after.length - tail) },
    effects: setFormat.of(format),
    annotations: [Transaction.addToHistory.of(false), Transaction.remote.of(true)],
  };
}
