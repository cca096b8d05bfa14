// An upload needs the token, which neither an image's address nor a link can carry. So it is fetched, as a blob.

import { useEffect, useState } from "react";
import { api, unwrap } from "../../api/client.ts";
import type { Upload } from "../../api/types.ts";

/** Long enough for a download to begin. */
const DOWNLOAD_MS = 60_000;

export const isImage = (upload: Upload) => upload.media_type.startsWith("image/");

const fetchUpload = (id: string): Promise<Blob> =>
  unwrap(api.GET("/api/v1/uploads/{id}", { params: { path: { id } }, parseAs: "blob" }));

export function useImageUrl(id: string | undefined) {
  const [image, setImage] = useState<{ id?: string; url?: string; hasFailed?: boolean }>({});
  useEffect(() => {
    if (!id) return;
    const made = fetchUpload(id).then(URL.createObjectURL);
    made.then(
      (url) => setImage({ id, url }),
      () => setImage({ id, hasFailed: true }),
    );
    return () => void made.then(URL.revokeObjectURL, () => {});
  }, [id]);
  return image.id === id ? image : {};
}

export async function download({ id, name }: Upload) {
  const href = URL.createObjectURL(await fetchUpload(id));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
