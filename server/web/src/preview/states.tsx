// What stands in for the page.
import { AppWindow, CircleAlert } from "lucide-react";
import { AskAgent } from "../chat/AskAgent.tsx";
import { useOpenChat } from "../chat/openChat.ts";
import { fixServer } from "../chat/prompts.ts";
import type { DevServer, Transcript } from "../transcript/model.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Log } from "../ui/Log.tsx";
import { Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { restartServers, wakeChat } from "./requests.ts";

/** A run of these would push the cause out of view. */
const LIBRARY_FRAMES = /^.{0,12} at .*(node_modules|node:).*\r?\n/gm;

interface Props {
  name: string;
  transcript: Transcript;
  wakeError: Error | undefined;
}

export function NotReady({ name, transcript, wakeError }: Props) {
  const { id } = useOpenChat();
  const server = transcript.servers.get(name);
  if (transcript.worker === "failed") {
    return (
      <Placeholder icon={<CircleAlert className="tone-bad" />} title="The container could not start">
        <p>{transcript.workerFailure}</p>
        <ActionButton action={() => wakeChat(id)}>Try again</ActionButton>
      </Placeholder>
    );
  }
  if (server?.state === "failed") return <Failed name={name} server={server} setup={transcript.failedSetup} />;
  const setupOrContainer = transcript.worker === "ready" ? "Running the project’s setup" : "Waiting for the container";
  return (
    <Placeholder icon={<Spinner />} title="Starting the preview">
      <p>{server ? `Waiting for “${name}” to listen` : setupOrContainer}</p>
      <Problem error={wakeError} />
    </Placeholder>
  );
}

function Failed({ name, server, setup }: { name: string; server: DevServer; setup: Transcript["failedSetup"] }) {
  const { id, canSteer } = useOpenChat();
  // A server that never started has no log, but the setup command that held it back does.
  const log = server.log || (setup ? `$ ${setup.command}\n${setup.log}` : "");
  return (
    <Placeholder icon={<CircleAlert className="tone-bad" />} title={`The dev server “${name}” failed`}>
      <p>{server.reason}</p>
      {log.trim() && <Log text={log.replace(LIBRARY_FRAMES, "")} />}
      <div className="button-row">
        <AskAgent prompt={fixServer(name, { ...server, log })}>Ask the agent to fix it</AskAgent>
        {canSteer && <ActionButton action={() => restartServers(id)}>Restart</ActionButton>}
      </div>
    </Placeholder>
  );
}

export function NoPage({ archived }: { archived: boolean }) {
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
