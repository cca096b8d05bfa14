import { FolderGit2, Info, SlidersHorizontal, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, unwrap } from "../api/client.ts";
import type { Agent, NewMessage, Project } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { Composer } from "../composer/Composer.tsx";
import { editDraft } from "../composer/drafts.ts";
import { SettingsOffer } from "../projects/SettingsOffer.tsx";
import { useSettings } from "../projects/useSettings.ts";
import { Select } from "../ui/Select.tsx";
import { WithCode } from "../ui/WithCode.tsx";
import { AgentSelect, pickAgent } from "./AgentSelect.tsx";
import { newChatPath } from "./path.ts";
import "./new-chat.css";

interface Props {
  projects: Project[];
  agents: Agent[];
  latestProject: string | undefined;
}

export function NewChatForm({ projects, agents, latestProject }: Props) {
  const [, navigate] = useLocation();
  const [search] = useSearchParams();
  const chosen = { project: search.get("project") ?? undefined, agent: search.get("agent") ?? undefined };
  const choose = (change: Partial<typeof chosen>) => navigate(newChatPath({ ...chosen, ...change }), { replace: true });

  // Activity in other chats must not change the project under somebody who is typing.
  const [usualProject, setUsualProject] = useState(latestProject);
  if (latestProject && !usualProject) setUsualProject(latestProject);

  const project = projects.find(({ id }) => id === (chosen.project ?? usualProject)) ?? projects[0];
  const agent = pickAgent(agents, chosen.agent);
  const settings = useSettings(project?.id);
  const [chosenProfile, setProfile] = useState("");
  const [wantsCarry, setCarry] = useState(false);
  const isAdmin = useMe().role === "admin";
  if (!project) return null;

  const profiles = settings.data?.profiles ?? [];
  const profile = profiles.find((name) => name === chosenProfile);
  const canCarry = isAdmin && project.local && !project.sample;

  const start = async (message: NewMessage, signal: AbortSignal) => {
    const body = { project: project.id, agent: agent?.id, profile, carry: canCarry && wantsCarry, message };
    navigate(`/chats/${(await unwrap(api.POST("/api/v1/chats", { body, signal }))).chat}`);
  };

  return (
    <div className="page centred new-chat">
      <h1>What should change in {project.name}?</h1>
      <div className="new-chat-choices">
        <Select
          label="Project"
          icon={<FolderGit2 />}
          value={project.id}
          options={projects.map(({ id, name }) => ({ value: id, text: name }))}
          onChange={(id) => choose({ project: id })}
        />
        <AgentSelect agents={agents} value={agent} onChange={(id) => choose({ agent: id })} />
        {profiles.length > 0 && (
          <Select
            label="Profile"
            icon={<SlidersHorizontal />}
            value={profile ?? ""}
            options={[{ value: "", text: "Default profile" }, ...profiles.map((name) => ({ value: name, text: name }))]}
            onChange={setProfile}
          />
        )}
      </div>
      <Composer
        draftKey="new"
        placeholder="Describe a change, or ask a question"
        project={project.id}
        agent={agent?.id}
        modes={agent?.modes ?? []}
        usualMode="auto"
        disabled={!agent || Boolean(agent.unavailable)}
        onSend={start}
      />
      {canCarry && (
        <label className="new-chat-carry">
          <input type="checkbox" checked={wantsCarry} onChange={(event) => setCarry(event.target.checked)} />
          Start with a copy of my uncommitted changes
        </label>
      )}
      <AgentNote agent={agent} project={project} />
      <SettingsOffer
        key={project.id}
        settings={settings}
        onDraft={(text) => editDraft("new", (draft) => `${draft}\n\n${text}`.trim())}
      />
    </div>
  );
}

function AgentNote({ agent, project }: { agent: Agent | undefined; project: Project }) {
  if (agent?.unavailable) {
    return (
      <output className="new-chat-note">
        <TriangleAlert className="tone-warn" /> <WithCode text={agent.unavailable} />
      </output>
    );
  }
  return (
    <output className="new-chat-note">
      <Info />
      {agent?.scripted
        ? "This agent is scripted: whatever you send, it makes the next of a few fixed edits to the sample app."
        : `The agent works in its own copy. Nothing reaches ${project.trunk} until you land it.`}
    </output>
  );
}
