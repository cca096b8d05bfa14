import type { Upload } from "../../api/types.ts";
import { token } from "../../auth/token.ts";
import { createStore, useStore } from "../../ui/store.ts";
import { attachToDraft } from "../drafts.ts";

const MAX_BYTES = 20 << 20;

/** A file that is on its way to a draft, or failed to get there. */
export interface Uploading {
  id: number;
  draftKey: string;
  file: File;
  request: XMLHttpRequest;
  /** From 0 to 1. */
  progress: number;
  error?: Error;
}

const uploads = createStore<Uploading[]>([]);
let nextId = 0;

export const useUploads = (key: string) => useStore(uploads).filter(({ draftKey }) => draftKey === key);

export const isTooLarge = (file: File) => file.size > MAX_BYTES;

export function cancelUpload({ id, request }: Uploading) {
  request.abort();
  uploads.set(uploads.get().filter((other) => other.id !== id));
}

export function uploadFiles(draftKey: string, files: Iterable<File>) {
  for (const file of files) upload(draftKey, file);
}

function upload(draftKey: string, file: File) {
  // `fetch` says nothing of an upload's progress.
  const request = new XMLHttpRequest();
  const entry = { id: nextId++, draftKey, file, request, progress: 0 };
  uploads.set([...uploads.get(), entry]);
  const update = (change: Partial<Uploading>) =>
    uploads.set(uploads.get().map((each) => (each.id === entry.id ? { ...each, ...change } : each)));
  const fail = (reason: string) => update({ error: new Error(`${file.name} was not attached. ${reason}`) });
  if (isTooLarge(file)) return fail("A file can be up to 20 MB.");

  request.open("POST", `/api/v1/uploads?name=${encodeURIComponent(file.name)}`);
  request.setRequestHeader("Authorization", `Bearer ${token.get()}`);
  request.setRequestHeader("Content-Type", "application/octet-stream");
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => update({ progress: loaded / (total || 1) }));
  request.addEventListener("error", () => fail("Check your connection, then try again."));
  request.addEventListener("load", () => {
    const answer = request.response as (Upload & { error?: string }) | null;
    if (request.status !== 200 || !answer)
      return fail(answer?.error ?? `The server answered with status ${request.status}.`);
    attachToDraft(draftKey, { type: "upload", ...answer });
    cancelUpload(entry);
  });
  request.send(file);
}
