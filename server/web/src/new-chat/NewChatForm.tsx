import { FolderGit2, Link2, SlidersHorizontal, X } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, unwrap } from "../api/client.ts";
import type { Agent, NewMessage, Project } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { chatPath } from "../chat/paths.ts";
import { comparePath } from "../compare/path.ts";
import { startComparison } from "../compare/start.ts";
import { Composer } from "../composer/Composer.tsx";
import { editDraft, newMessageId, useDraft } from "../composer/drafts.ts";
import { useRetryId } from "../composer/useRetryId.ts";
import { CloneProgress } from "../projects/CloneProgress.tsx";
import { canAddProjects } from "../projects/rights.ts";
import { SettingsOffer } from "../projects/SettingsOffer.tsx";
import { useSettings } from "../projects/useSettings.ts";
import { Boundary } from "../ui/Boundary.tsx";
import { lazily } from "../ui/lazy.ts";
import { Select } from "../ui/Select.tsx";
import { AgentNote } from "./AgentNote.tsx";
import { AgentSelect, pickAgent } from "./AgentSelect.tsx";
import { audience, AudienceSelect } from "./AudienceSelect.tsx";
import { leadingLink } from "./link.ts";
import { OriginSelect } from "./OriginSelect.tsx";
import { type Chosen, newChatPath } from "./path.ts";
import { Rivals } from "./Rivals.tsx";
import { SignInFirst } from "./SignInFirst.tsx";
import "./new-chat.css";

const Vouch = lazily("Vouch", () => import("../projects/Vouch.tsx"));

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
    from: search.get("from") ?? undefined,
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
  const me = useMe();
  const pasted = leadingLink(useDraft("new").text);
  const [plainLink, setPlainLink] = useState<string>();
  const [isStarting, setStarting] = useState(false);
  const retryId = useRetryId();
  if (!project) return null;

  // A link names its own repository, which the server adds if need be.
  const link = pasted?.url === plainLink ? undefined : pasted;
  const from = link?.url ?? chosen.from;

  const profiles = (!link && settings.data?.profiles) || [];
  const profile = profiles.find((name) => name === chosenProfile);
  const unvouched = link ? undefined : settings.data?.unvouched;
  const canCarry = me.role === "admin" && project.local && !project.sample && !from;

  const start = async (message: NewMessage, signal?: AbortSignal) => {
    const carry = canCarry && wantsCarry;
    const body = {
      project: link ? undefined : project.id,
      from,
      agent: agent?.id,
      profile,
      carry,
      message,
      private: audience.get() === "me",
    };
    if (rivals.length === 0)
      return navigate(chatPath((await unwrap(api.POST("/api/v1/chats", { body, signal }))).chat));
    const group = message.id || newMessageId();
    await startComparison(group, starting, body, signal);
    navigate(comparePath(group));
  };

  async function send(message: NewMessage, signal: AbortSignal) {
    if (!from) return start(message, signal);
    setStarting(true);
    // A clone or a fetch can outlast any limit. The draft's own id knows nothing of `from`.
    const id = retryId([message.id, from]);
    await start({ ...message, id, text: link?.rest ?? message.text }).finally(() => setStarting(false));
  }

  return (
    <div className="page centred new-chat">
      <h1>{link ? `Start on ${link.name}` : `What should change in ${project.name}?`}</h1>
      <div className="new-chat-choices">
        {link ? (
          <button
            type="button"
            className="select"
            title={`Use the link as plain text, in ${project.name}`}
            onClick={() => setPlainLink(link.url)}
          >
            <Link2 />
            <span className="truncate">{link.repository}</span>
            <X />
          </button>
        ) : (
          <>
            <Select
              label="Project"
              icon={<FolderGit2 />}
              value={project.id}
              options={projects.map(({ id, name }) => ({ value: id, text: name }))}
              onChange={(id) => choose({ project: id, from: undefined })}
            />
            <OriginSelect
              project={project}
              value={from}
              onChange={(next) => choose({ project: project.id, from: next })}
            />
          </>
        )}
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
        <AudienceSelect />
      </div>
      <Composer
        draftKey="new"
        placeholder={
          from ? "Say what to do, or send it as it is" : "Describe a change, ask a question, or paste an issue’s link"
        }
        project={project.id}
        // Models and commands are one agent's own.
        agent={rivals.length === 0 ? agent?.id : undefined}
        modes={agent?.modes.filter((mode) => rivals.every(({ modes }) => modes.includes(mode))) ?? []}
        usualMode="auto"
        disabled={!agent || Boolean(signedOut)}
        takesEmpty={Boolean(from)}
        onSend={send}
      />
      {isStarting && link && canAddProjects(me) && <CloneProgress />}
      {canCarry && (
        <label className="new-chat-carry">
          <input type="checkbox" checked={wantsCarry} onChange={(event) => setCarry(event.target.checked)} />
          Start with a copy of my uncommitted changes
        </label>
      )}
      {signedOut ? (
        <SignInFirst key={signedOut.id} agent={signedOut} />
      ) : (
        <AgentNote agents={starting} trunk={link ? "its trunk" : project.trunk} />
      )}
      {unvouched && (unvouched.image || unvouched.addresses.length > 0) && (
        <Boundary fallback={null}>
          <Vouch project={project} unvouched={unvouched} onVouch={settings.vouch} />
        </Boundary>
      )}
      {!link && (
        <SettingsOffer
          key={project.id}
          settings={settings}
          onDraft={(text) => editDraft("new", (draft) => `${draft}\n\n${text}`.trim())}
        />
      )}
    </div>
  );
}
