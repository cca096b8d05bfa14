import type { Attachment } from "../api/types.ts";

/** A slash command or a file's mention, as far as it has been typed. */
export interface Trigger {
  sign: "/" | "@";
  query: string;
  start: number;
  end: number;
}

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const [, sign, query = ""] = /(^\/|(?<=^|[\s(])@)(\S{0,200})$/.exec(text.slice(0, caret)) ?? [];
  if (sign !== "/" && sign !== "@") return undefined;
  const rest = /^\S*/.exec(text.slice(caret))?.[0] ?? "";
  return { sign, query, start: caret - query.length - 1, end: caret + rest.length };
}

/** The text with `value` in the trigger's place, and where the caret goes. */
export function complete(text: string, { sign, start, end }: Trigger, value: string) {
  const head = `${text.slice(0, start)}${sign}${value} `;
  return { text: head + text.slice(end).replace(/^ /, ""), caret: head.length };
}

/** A file is attached for as long as its mention is in the text. */
export const stillMentioned = (attachments: Attachment[], before: string, after: string) =>
  attachments.filter(
    (each) => each.type !== "file" || !before.includes(`@${each.path}`) || after.includes(`@${each.path}`),
  );
