import { type Folded, placeOf, type Row, type RowOf } from "../model.ts";

/** The last row that passes `test`, looking no further back than the event `since`. */
export function findLast(t: Folded, since: number, test: (row: Row) => boolean): Row | undefined {
  const row = t.rows.findLast((each) => placeOf(each) < since || test(each));
  return row && placeOf(row) >= since ? row : undefined;
}

export function findRow<Kind extends Row["kind"]>(
  t: Folded,
  kind: Kind,
  test: (row: RowOf<Kind>) => boolean,
  since = 0,
) {
  return findLast(t, since, (row) => row.kind === kind && test(row as RowOf<Kind>)) as RowOf<Kind> | undefined;
}

export function updateRow<R extends Row>(t: Folded, row: R, change: Partial<R>) {
  t.rows[t.rows.lastIndexOf(row)] = { ...row, ...change };
}

type Step = RowOf<"tool" | "command" | "check" | "shell">;

/** Ends the running steps that pass `test`. */
export function interrupt(t: Folded, test: (row: Step) => boolean) {
  t.rows = t.rows.map((row) =>
    "state" in row && row.state === "running" && test(row) ? { ...row, state: "interrupted" } : row,
  );
}
