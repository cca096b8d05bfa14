import { AppWindow, CircleAlert, ExternalLink, RotateCw } from "lucide-react";
import { useState } from "react";
import { AskAgent } from "../chat/AskAgent.tsx";
import { type PaneProps, useOpenChat } from "../chat/openChat.ts";
import { fixServer } from "../chat/prompts.ts";
import type { DevServer, Transcript } from "../transcript/model.ts";
import { Log } from "../ui/Log.tsx";
import { Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { Frame } from "./Frame.tsx";
import { openInNewTab } from "./ticket.ts";
import "./preview.css";

export function Preview({ chat, transcript }: PaneProps) {
  const name = transcript.archive ? undefined : chat.preview_server;
  return name ? (
    <Page key={name} name={name} transcript={transcript} />
  ) : (
    <NoPage archived={Boolean(transcript.archive)} />
  );
}

/** `name` is the dev server that the preview shows. */
function Page({ name, transcript }: { name: string; transcript: Transcript }) {
  const chat = useOpenChat();
  const server = transcript.servers.get(name);
  const [reloads, setReloads] = useState(0);
  const opening = useAction();
  const failure = describeFailure(name, server, transcript);
  const state = failure
    ? "failed"
    : (server?.state ?? (transcript.worker === "asleep" || transcript.worker === "lost" ? "asleep" : "starting"));
  return (
    <>
      <div className="preview-bar">
        <span className="preview-state truncate" data-state={state}>
          {name} · {state}
        </span>
        <button
          type="button"
          className="icon-button"
          aria-label="Reload"
          title="Reload"
          onClick={() => setReloads(reloads + 1)}
        >
          <RotateCw />
        </button>
        <button
          type="button"
          className="icon-button"
          aria-label="Open in a new tab"
          title="Open in a new tab"
          onClick={() => opening.run(() => openInNewTab(chat.id))}
        >
          <ExternalLink />
        </button>
      </div>
      <Problem error={opening.error} />
      <Frame key={reloads} readySeq={server?.state === "ready" ? server.seq : undefined} failure={failure}>
        <Placeholder icon={<Spinner />} title="Starting the preview">
          <p>{waitingFor(name, server, transcript)}</p>
        </Placeholder>
      </Frame>
    </>
  );
}

function describeFailure(name: string, server: DevServer | undefined, transcript: Transcript) {
  if (transcript.worker === "failed") {
    return (
      <Placeholder icon={<CircleAlert className="tone-bad" />} title="There is nothing to show">
        <p>{transcript.workerFailure}</p>
      </Placeholder>
    );
  }
  if (server?.state !== "failed") return undefined;
  // A server that never started has no log, but the setup command that held it back does.
  const setup = transcript.rows.findLast((row) => row.kind === "command" && !row.forLanding);
  const log =
    server.log || (setup?.kind === "command" && setup.state === "failed" ? `$ ${setup.command}\n${setup.log}` : "");
  return (
    <Placeholder icon={<CircleAlert className="tone-bad" />} title={`The dev server “${name}” failed`}>
      <p>{server.reason}</p>
      {log.trim() && <Log text={log} />}
      <AskAgent prompt={fixServer(name, { ...server, log })}>Ask the agent to fix it</AskAgent>
    </Placeholder>
  );
}

function waitingFor(name: string, server: DevServer | undefined, transcript: Transcript) {
  if (server) return `Waiting for “${name}” to listen`;
  return transcript.worker === "ready" ? "Running the project’s setup" : "Waiting for the container";
}

function NoPage({ archived }: { archived: boolean }) {
  return (
    <Placeholder icon={<AppWindow />} title="No page to show">
      {archived ? (
        <p>Restore this chat to run its app again.</p>
      ) : (
        <p>
          Add a <code>run</code> command to the project’s <code>toyon.json</code>, or ask the agent to.
        </p>
      )}
    </Placeholder>
  );
}
