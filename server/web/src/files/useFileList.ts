import { api, inChat, unwrap } from "../api/client.ts";
import { useLatest } from "./useLatest.ts";

export const fetchFiles = (id: string) => unwrap(api.GET("/api/v1/chats/{id}/files", inChat(id)));

/** The paths of a chat's latest checkpoint, in `data.paths`. An undefined `filesSeq` fetches nothing. */
export const useFileList = (chatId: string, filesSeq: number | undefined) => useLatest(fetchFiles, chatId, filesSeq);
