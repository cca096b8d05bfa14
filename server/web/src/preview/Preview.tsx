import { useEffect, useRef, useState } from "react";
import { type PaneProps, useOpenChat } from "../chat/openChat.ts";
import { offerPreview } from "./bridge.ts";
import { trackContext } from "./context.ts";
import { createLink, LinkContext, useLink } from "./link.ts";
import { LivePage } from "./LivePage.tsx";
import { createFileOutliner } from "./outlineFile.ts";
import { PickBar } from "./picking/PickBar.tsx";
import { usePicking } from "./picking/usePicking.ts";
import { SidePanel, useSidePanel } from "./SidePanel.tsx";
import { NoPage } from "./states.tsx";
import { Toolbar } from "./Toolbar.tsx";
import { useFullWindow } from "./useFullWindow.ts";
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
  const isReady = transcript.servers.get(name)?.state === "ready";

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
        <LivePage
          name={name}
          transcript={transcript}
          shown={shown}
          reloads={reloads}
          label={picking.isOn ? picking.label : ""}
        >
          {picking.isOn && <PickBar picking={picking} />}
        </LivePage>
        {panel.isOn && shown && (
          <SidePanel filesSeq={transcript.filesSeq} outlineFile={outlineFile} onClose={panel.toggle} />
        )}
      </div>
    </div>
  );
}
