import type { Row, RowOf, Transcript } from "../model.ts";

/** The last row of a kind that passes `test`, looking no further back than index `from`. */
export function findRow<Kind extends Row["kind"]>(
  t: Transcript,
  kind: Kind,
  test: (row: RowOf<Kind>) => boolean,
  from = 0,
): RowOf<Kind> | undefined {
  for (let index = t.rows.length - 1; index >= from; index--) {
    const row = t.rows[index];
    if (row?.kind === kind && test(row as RowOf<Kind>)) return row as RowOf<Kind>;
  }
  return undefined;
}

export function updateRow<R extends Row>(t: Transcript, row: R, change: Partial<R>) {
  t.rows[t.rows.lastIndexOf(row)] = { ...row, ...change };
}

/** Replaces each row from index `from` on with what `change` returns for it, if anything. */
export function updateRows(t: Transcript, from: number, change: (row: Row) => Row | false) {
  for (const [offset, row] of t.rows.slice(from).entries()) t.rows[from + offset] = change(row) || row;
}
