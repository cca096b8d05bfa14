import { useEffect, useState } from "react";
import useSWR from "swr";
import { api, inChat, statusOf, unwrap } from "../../api/client.ts";
import { useAction } from "../../ui/useAction.ts";
import { fetchFile } from "../requests.ts";
import { keepUnsaved, readUnsaved, useUnsaved } from "./unsaved.ts";

/** A file as of the latest checkpoint, and the person's edit of it. */
export function useEditing(chatId: string, path: string, filesSeq: number | undefined) {
  // SWR drops an answer that was asked for before a save, which would bring the old text back.
  const {
    data: file,
    error,
    mutate,
  } = useSWR(["file", chatId, path], () => fetchFile(chatId, path), { revalidateOnMount: false });
  useEffect(() => {
    if (filesSeq !== undefined) void mutate();
  }, [filesSeq, mutate]);

  const { unsaved, isLoaded } = useUnsaved(chatId, path);
  const saving = useAction();
  const [sent, setSent] = useState<string>();
  const latest = file?.text ?? undefined;
  const keep = (base: string, text: string) => keepUnsaved(chatId, path, { base, text });

  const isAlreadyThere = unsaved !== undefined && unsaved.text === latest;
  useEffect(() => {
    if (isAlreadyThere) keepUnsaved(chatId, path, undefined);
  }, [isAlreadyThere, chatId, path]);

  // The person's own save can be seen in a checkpoint before its answer comes.
  const isOwn = saving.pending && latest === sent;
  const hasConflict =
    unsaved !== undefined && file !== undefined && latest !== unsaved.base && !isAlreadyThere && !isOwn;
  const canSave = unsaved !== undefined && latest === unsaved.base && !saving.pending;

  async function save() {
    const text = readUnsaved(chatId, path)?.text;
    if (!file || text === undefined) return;
    setSent(text);
    try {
      const body = { path, text, seen: file.checkpoint };
      const { checkpoint } = await unwrap(api.PUT("/api/v1/chats/{id}/file", { ...inChat(chatId), body }));
      void mutate({ ...file, text, checkpoint });
      // What was typed meanwhile is an edit of what was saved.
      keep(text, readUnsaved(chatId, path)?.text ?? text);
    } catch (failure) {
      // If the change that was in the way can be shown, that says more than the refusal.
      if (statusOf(failure) === 409 && (await mutate())?.text !== file.text) return;
      throw failure;
    }
  }

  return {
    /** Undefined until it is known, and null if there is no such file. */
    file: isLoaded ? file : undefined,
    error: error as Error | undefined,
    unsaved,
    text: unsaved?.text ?? latest,
    hasConflict,
    canSave,
    isSaving: saving.pending,
    saveError: hasConflict || !unsaved ? undefined : saving.error,
    save: () => (canSave ? saving.run(save) : undefined),
    edit: (text: string) => keep(readUnsaved(chatId, path)?.base ?? latest ?? "", text),
    /** Makes `text` an edit of the latest version. */
    resolve: (text: string) => keep(latest ?? "", text),
    /** Returns what undoes it. */
    dropEdit() {
      keepUnsaved(chatId, path, undefined);
      return () => keepUnsaved(chatId, path, unsaved);
    },
  };
}
