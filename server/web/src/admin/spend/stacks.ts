import type { Spend } from "../../api/types.ts";

export type Grouping = "user" | "project" | "model";
export type Measure = "usd" | "tokens";
export type Totals = Pick<Spend, "requests" | "tokens" | "usd">;

const DAY_MS = 24 * 60 * 60 * 1000;
/** More than this cannot be told apart. The last is for all the rest. */
export const COLOURS = 7;

export interface Group extends Totals {
  name: string;
  colour: number;
}

export interface Stack {
  /** Such as 2027-01-31, in UTC. */
  day: string;
  /** By colour. */
  parts: number[];
  total: number;
}

export function addUp(rows: Totals[]): Totals {
  const sum = (key: keyof Totals) => rows.reduce((total, row) => total + row[key], 0);
  return { requests: sum("requests"), tokens: sum("tokens"), usd: sum("usd") };
}

/** Each user, project or model with its totals, the largest first. */
export function toGroups(rows: Spend[], by: Grouping, measure: Measure): Group[] {
  return [...new Set(rows.map((row) => row[by]))]
    .map((name) => ({ name, ...addUp(rows.filter((row) => row[by] === name)) }))
    .sort((a, b) => b[measure] - a[measure] || a.name.localeCompare(b.name))
    .map((group, place) => ({ ...group, colour: Math.min(place, COLOURS - 1) }));
}

/** The days of a period that ends `now`, or on the server's last day if its clock is ahead. */
export function daysUpTo(now: number, days: number, rows: Spend[]): string[] {
  const end = rows.reduce((latest, { day }) => Math.max(latest, Date.parse(day)), now);
  return Array.from({ length: days }, (_, index) =>
    new Date(end - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

export function toStacks(rows: Spend[], by: Grouping, measure: Measure, days: string[]): Stack[] {
  const colours = new Map(toGroups(rows, by, measure).map(({ name, colour }) => [name, colour]));
  return days.map((day) => {
    const ofDay = rows.filter((row) => row.day === day);
    const partIn = (colour: number) => addUp(ofDay.filter((row) => colours.get(row[by]) === colour))[measure];
    return { day, parts: Array.from({ length: COLOURS }, (_, colour) => partIn(colour)), total: addUp(ofDay)[measure] };
  });
}

/** A round number, no less than `most`, for the top of a chart. */
export function roundUp(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(most || 1));
  return ([1, 2, 4, 6, 8].find((step) => step * unit >= most) ?? 10) * unit;
}
