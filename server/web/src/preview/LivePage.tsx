import type { ReactNode } from "react";
import { resting } from "../api/follow.ts";
import { useOpenChat } from "../chat/openChat.ts";
import type { Transcript } from "../transcript/model.ts";
import { useStore } from "../ui/store.ts";
import { Frame } from "./Frame.tsx";
import { NotReady } from "./states.tsx";
import { useWake } from "./useWake.ts";
import "./preview.css";

interface Props {
  /** The dev server that it shows. */
  name: string;
  transcript: Transcript;
  shown: boolean;
  /** A new value loads the page again. */
  reloads: number;
  /** Names what is outlined. */
  label?: string;
  children?: ReactNode;
}

/** A chat's page, or what stands in for it. It keeps the chat awake while it is shown. */
export function LivePage({ name, transcript, shown, reloads, label = "", children }: Props) {
  const server = transcript.servers.get(name);
  const isAsleep = transcript.worker === "asleep" || transcript.worker === "lost" || server?.state === "stopped";
  const isResting = useStore(resting);
  const wakeError = useWake(useOpenChat().id, shown && transcript.worker !== "failed", isAsleep);
  return (
    <div className="preview-page">
      {/* Loaded each time that its server becomes ready. A page left behind would poll the chat awake again. */}
      {server?.state === "ready" && !isResting ? (
        <Frame key={`${server.seq} ${reloads}`} label={label} />
      ) : (
        <NotReady name={name} transcript={transcript} wakeError={wakeError} />
      )}
      {children}
    </div>
  );
}
