import { useCallback, useState } from "react";
import { api, unwrap } from "../api/client.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import "./picture.css";

export const isImage = (path: string) => /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(path);

/** Unlike a blob's address, this one has no claim to the app's origin if it is opened in a tab. */
const toDataUrl = (blob: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

export function Picture({ label, path, commit }: { label: string; path: string; commit: string }) {
  const chat = useOpenChat();
  const download = useCallback(
    async (id: string) =>
      toDataUrl(
        await unwrap(
          api.GET("/api/v1/chats/{id}/raw", { params: { path: { id }, query: { path, commit } }, parseAs: "blob" }),
        ),
      ),
    [path, commit],
  );
  const { data, error } = useRefetched(download, chat.id, 0);
  const [facts, setFacts] = useState("");
  return (
    <figure className="file-picture">
      <div>
        {data && (
          <img
            src={data}
            alt={`${label}: ${path}`}
            onLoad={({ currentTarget }) => setFacts(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
            onError={() => setFacts("not an image that this browser can show")}
          />
        )}
        {error ? <Problem error={error} /> : !data && <Loading />}
      </div>
      <figcaption>{[label, facts].filter(Boolean).join(" · ")}</figcaption>
    </figure>
  );
}
