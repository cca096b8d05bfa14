import { useState } from "react";
import { useLocation } from "wouter";
import { chatPath } from "../chat/paths.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Callout } from "../ui/Callout.tsx";
import { Problem } from "../ui/Problem.tsx";
import type { useSettings } from "./useSettings.ts";
import "./projects.css";

interface Props {
  settings: ReturnType<typeof useSettings>;
  /** Puts a message in the composer, for the person to send. */
  onDraft: (text: string) => void;
}

/** The next step for a project whose repository has no settings. */
export function SettingsOffer({ settings, onDraft }: Props) {
  const [, navigate] = useLocation();
  const [edited, setEdited] = useState<string>();
  if (!settings.data) return <Problem error={settings.error} />;
  const { source, text, reason, agent_prompt } = settings.data;
  const askAgent = (
    <button type="button" className="button" onClick={() => onDraft(agent_prompt)}>
      Have the agent work it out
    </button>
  );

  if (source === "committed") return null;
  if (source === "confirmed") {
    return (
      <div className="settings-offer">
        <p>This project’s settings are kept on the server. Commit them so that they travel with the code.</p>
        <ActionButton action={async () => navigate(chatPath(await settings.commit()))}>
          Commit as toyon.json
        </ActionButton>
      </div>
    );
  }
  if (!text) {
    return (
      <div className="settings-offer">
        <p>Toyon has no settings for running this project, so its chats have no preview.</p>
        {askAgent}
      </div>
    );
  }
  return (
    <Callout tone="warn" title="Is this how the project runs?">
      <p>Guessed from {reason}. Nothing runs until you confirm.</p>
      <textarea
        className="field settings-text"
        aria-label="Project settings"
        spellCheck={false}
        rows={Math.min(text.trim().split("\n").length, 12)}
        value={edited ?? text.trim()}
        onChange={(event) => setEdited(event.target.value)}
      />
      <div className="settings-actions">
        <ActionButton primary action={() => settings.confirm(edited === undefined ? text : `${edited}\n`)}>
          Use these settings
        </ActionButton>
        {askAgent}
      </div>
    </Callout>
  );
}
