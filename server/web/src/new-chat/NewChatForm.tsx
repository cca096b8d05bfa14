import { FolderGit2, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, unwrap } from "../api/client.ts";
import type { Agent, NewMessage, Project } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { chatPath } from "../chat/paths.ts";
import { comparePath } from "../compare/path.ts";
import { startComparison } from "../compare/start.ts";
import { Composer } from "../composer/Composer.tsx";
import { editDraft, newMessageId } from "../composer/drafts.ts";
import { SettingsOffer } from "../projects/SettingsOffer.tsx";
import { useSettings } from "../projects/useSettings.ts";
import { Select } from "../ui/Select.tsx";
import { AgentNote } from "./AgentNote.tsx";
import { AgentSelect, pickAgent } from "./AgentSelect.tsx";
import { type Chosen, newChatPath } from "./path.ts";
import { Rivals } from "./Rivals.tsx";
import { SignInFirst } from "./SignInFirst.tsx";
import "./new-chat.css";

interface Props {
  projects: Project[];
  agents: Agent[];
  latestProject: string | undefined;
}

export function NewChatForm({ projects, agents, latestProject }: Props) {
  const [, navigate] = useLocation();
  const [search] = useSearchParams();
  const chosen = {
    project: search.get("project") ?? undefined,
    agent: search.get("agent") ?? undefined,
    rivals: search.getAll("with"),
  };
  const choose = (change: Chosen) => navigate(newChatPath({ ...chosen, ...change }), { replace: true });

  // Activity in other chats must not change the project under somebody who is typing.
  const [usualProject, setUsualProject] = useState(latestProject);
  if (latestProject && !usualProject) setUsualProject(latestProject);

  const project = projects.find(({ id }) => id === (chosen.project ?? usualProject)) ?? projects[0];
  const agent = pickAgent(agents, chosen.agent);
  const others = agents.filter((each) => each !== agent);
  const rivals = agent ? others.filter(({ id }) => chosen.rivals.includes(id)) : [];
  const starting = agent ? [agent, ...rivals] : [];
  const signedOut = starting.find(({ unavailable }) => unavailable);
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
    if (rivals.length === 0)
      return navigate(chatPath((await unwrap(api.POST("/api/v1/chats", { body, signal }))).chat));
    const group = message.id || newMessageId();
    await startComparison(group, starting, body, signal);
    navigate(comparePath(group));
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
        {agent && (
          <Rivals agents={others} value={rivals} onChange={(ids) => choose({ agent: agent.id, rivals: ids })} />
        )}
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
        // Models and commands are one agent's own.
        agent={rivals.length === 0 ? agent?.id : undefined}
        modes={agent?.modes.filter((mode) => rivals.every(({ modes }) => modes.includes(mode))) ?? []}
        usualMode="auto"
        disabled={!agent || Boolean(signedOut)}
        onSend={start}
      />
      {canCarry && (
        <label className="new-chat-carry">
          <input type="checkbox" checked={wantsCarry} onChange={(event) => setCarry(event.target.checked)} />
          Start with a copy of my uncommitted changes
        </label>
      )}
      {signedOut ? (
        <SignInFirst key={signedOut.id} agent={signedOut} />
      ) : (
        <AgentNote agents={starting} trunk={project.trunk} />
      )}
      <SettingsOffer
        key={project.id}
        settings={settings}
        onDraft={(text) => editDraft("new", (draft) => `${draft}\n\n${text}`.trim())}
      />
    </div>
  );
}
