import { useEffect, useRef, useState } from "react";
import { type PaneProps, useOpenChat } from "../chat/openChat.ts";
import { offerPreview } from "./bridge.ts";
import { trackContext } from "./context.ts";
import { Frame } from "./Frame.tsx";
import { createLink, LinkContext, useLink } from "./link.ts";
import { createFileOutliner } from "./outlineFile.ts";
import { PickBar } from "./picking/PickBar.tsx";
import { usePicking } from "./picking/usePicking.ts";
import { SidePanel, useSidePanel } from "./SidePanel.tsx";
import { NoPage, NotReady } from "./states.tsx";
import { Toolbar } from "./Toolbar.tsx";
import { useFullWindow } from "./useFullWindow.ts";
import { useWake } from "./useWake.ts";
import "./preview.css";

export function Preview({ chat, transcript, shown }: PaneProps) {
  const [link] = useState(() => createLink(chat.id));
  const name = transcript.archive ? undefined : chat.preview_server;
  if (!name) return <NoPage archived={Boolean(transcript.archive)} />;
  return (
    <LinkContext value={link}>
      <Page name={name} transcript={transcript} shown={shown} />
    </LinkContext>
  );
}

/** `name` is the dev server that the preview shows. */
function Page({ name, transcript, shown }: Omit<PaneProps, "chat"> & { name: string }) {
  const { id } = useOpenChat();
  const link = useLink();
  const server = transcript.servers.get(name);
  const isReady = server?.state === "ready";
  const isAsleep = transcript.worker === "asleep" || transcript.worker === "lost" || server?.state === "stopped";
  const wakeError = useWake(id, shown && transcript.worker !== "failed", isAsleep);

  const [reloads, setReloads] = useState(0);
  const root = useRef<HTMLDivElement>(null);
  const fullWindow = useFullWindow(root, shown);
  const panel = useSidePanel(shown);
  const picking = usePicking(shown, fullWindow.close);

  const [outlineFile] = useState(() => createFileOutliner(id, link));
  useEffect(() => offerPreview({ chatId: id, outlineFile, ...trackContext(link) }), [id, link, outlineFile]);

  return (
    <div className="preview" ref={root} data-full={fullWindow.isOn}>
      <Toolbar
        shown={shown}
        isReady={isReady}
        picking={picking}
        panel={panel}
        fullWindow={fullWindow}
        reload={() => setReloads(reloads + 1)}
      />
      <div className="preview-body">
        <div className="preview-page">
          {/* Loaded each time that its server becomes ready. A page left behind would poll the chat awake again. */}
          {isReady ? (
            <Frame key={`${server.seq} ${reloads}`} label={picking.isOn ? picking.label : ""} />
          ) : (
            <NotReady name={name} transcript={transcript} wakeError={wakeError} />
          )}
          {picking.isOn && <PickBar picking={picking} />}
        </div>
        {panel.isOn && shown && (
          <SidePanel filesSeq={transcript.filesSeq} outlineFile={outlineFile} onClose={panel.toggle} />
        )}
      </div>
    </div>
  );
}
