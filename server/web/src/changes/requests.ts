import { api, inChat, unwrap } from "../api/client.ts";
import type { paths } from "../api/schema.d.ts";
import type { Changes, Diff, FileDiff } from "../api/types.ts";
import { useLatest } from "../files/useLatest.ts";
import { count } from "../ui/text.ts";
import { toast } from "../ui/toast.tsx";

type DiffQuery = paths["/api/v1/chats/{id}/diff"]["get"]["parameters"]["query"];

export const fetchDiff = (id: string, query: DiffQuery) =>
  unwrap(api.GET("/api/v1/chats/{id}/diff", { params: { path: { id }, query } }));

export function totalsOf({ files }: Diff): Changes {
  const total = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  return { files: files.length, added: total("added"), removed: total("removed") };
}

const fetchSummary = (id: string) => fetchDiff(id, { patches: false });

/** What would land, without the patches. */
export const useChangedFiles = (chatId: string, filesSeq: number | undefined) =>
  useLatest(fetchSummary, chatId, filesSeq);

/** Puts `files` back as the trunk has them. A toast offers to undo that. */
export async function discard(chatId: string, files: FileDiff[], seen: string) {
  const paths = files.flatMap(({ path, old_path }) => (old_path ? [path, old_path] : path));
  const revert = (ends: { seen: string; to?: string }) =>
    unwrap(api.POST("/api/v1/chats/{id}/revert", { ...inChat(chatId), body: { paths, ...ends } }));
  const { checkpoint } = await revert({ seen });
  const what = files.length === 1 && files[0] ? files[0].path : count(files.length, "file");
  toast(`Discarded the changes to ${what}`, { label: "Undo", run: () => revert({ seen: checkpoint, to: seen }) });
}
