import { api, statusOf, unwrap } from "../api/client.ts";
import type { FileContent } from "../api/types.ts";

/** Null if there is no such file. Without `commit`, it is read from the latest checkpoint. */
export async function fetchFile(id: string, path: string, commit?: string): Promise<FileContent | null> {
  try {
    return await unwrap(api.GET("/api/v1/chats/{id}/file", { params: { path: { id }, query: { path, commit } } }));
  } catch (error) {
    if (statusOf(error) === 404) return null;
    throw error;
  }
}
