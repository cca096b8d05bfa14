import type { Attachment, Draft as Content, SavedDraft } from "../api/types.ts";

export type { Content };

export interface Draft extends Content {
  /** Lasts as long as the content is unchanged, so sending it again after a timeout delivers it once. */
  id: string;
  /** Of the server's copy that this one comes from. */
  version: number;
  /** Whether it has changes that the server lacks. */
  unsaved: boolean;
  /** What another device wrote while this one had changes of its own. */
  rival?: Content;
}

export const NO_DRAFT: Draft = { id: "", text: "", attachments: [], version: 0, unsaved: false };

/** Not `crypto.randomUUID`, which plain-HTTP origins lack. */
export const newMessageId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const isEmpty = ({ text, attachments }: Content) => !text.trim() && attachments.length === 0;

/** The server writes absent fields as null, and in an order of its own. */
const fingerprint = (attachment: Attachment) =>
  JSON.stringify(
    attachment,
    Object.keys(attachment)
      .filter((key) => Reflect.get(attachment, key) != null)
      .sort(),
  );

export const without = (attachments: Attachment[], others: Attachment[]) =>
  attachments.filter((each) => !others.some((other) => fingerprint(other) === fingerprint(each)));

/** `more`, below what there is. */
export const joined = (content: Content, more: Content): Content => ({
  text: [content.text.trimEnd(), more.text].filter(Boolean).join("\n\n"),
  attachments: [...content.attachments, ...without(more.attachments, content.attachments)],
});

const holds = (content: Content, part: Content) =>
  content.text.includes(part.text.trim()) && without(part.attachments, content.attachments).length === 0;

/** Takes in the server's copy. Changes made here win, and what they would overwrite is kept aside. */
export function reconcile(draft: Draft, { version, text, attachments }: SavedDraft): Draft {
  if (version === draft.version) return draft;
  const saved = { text, attachments };
  if (!draft.unsaved) return { ...draft, ...saved, version, id: newMessageId() };
  if (holds(draft, saved)) return { ...draft, version };
  return { ...draft, version, rival: draft.rival && !holds(saved, draft.rival) ? joined(draft.rival, saved) : saved };
}
