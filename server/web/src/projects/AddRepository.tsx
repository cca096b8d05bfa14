import { useState } from "react";
import { useLocation } from "wouter";
import { useAgents } from "../agents/agents.ts";
import { api, unwrap } from "../api/client.ts";
import type { Project } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { chatPath } from "../chat/paths.ts";
import { useRetryId } from "../composer/useRetryId.ts";
import { AgentSelect, pickAgent } from "../new-chat/AgentSelect.tsx";
import { leadingLink, type TopicLink } from "../new-chat/link.ts";
import { SignInFirst } from "../new-chat/SignInFirst.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { CloneProgress } from "./CloneProgress.tsx";
import { useProjects } from "./useProjects.ts";

/** With the address of an issue or a pull request, it also starts a chat on that. */
export function AddRepository({ onAdded }: { onAdded: (project: Project) => Promise<unknown> }) {
  const [, navigate] = useLocation();
  const isAdmin = useMe().role === "admin";
  const { refresh } = useProjects();
  const [location, setLocation] = useState("");
  const agents = useAgents().data ?? [];
  const [chosen, setChosen] = useState<string>();
  const agent = pickAgent(agents, chosen);
  const link = leadingLink(location);
  const retryId = useRetryId();
  const { run, pending, error } = useAction();

  const add = () => unwrap(api.POST("/api/v1/projects", { body: { location: location.trim() } })).then(onAdded);

  async function startOn({ url, rest }: TopicLink) {
    const body = { from: url, agent: agent?.id, message: { id: retryId([location, agent?.id]), text: rest } };
    navigate(chatPath((await unwrap(api.POST("/api/v1/chats", { body }))).chat));
    await refresh();
  }

  const wanted = isAdmin ? "Path or git URL" : "Git URL";
  const isComplete = link ? agent && !agent.unavailable : location.trim();
  return (
    <section>
      <h2>Add a repository</h2>
      <p>
        {isAdmin ? "A folder on the machine that Toyon runs on, a URL" : "A URL"} to clone, or the link to an issue or a
        pull request.
      </p>
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          void run(() => (link ? startOn(link) : add()));
        }}
      >
        <input
          className="field"
          aria-label={wanted}
          placeholder={wanted}
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          value={location}
          onChange={(event) => setLocation(event.target.value)}
        />
        <button className="button primary" disabled={pending || !isComplete}>
          {pending && <Spinner />}
          {link ? "Start a chat" : "Add project"}
        </button>
      </form>
      {link && (
        <div className="link-choices">
          <span className="hint">
            Adds {link.repository}, and starts on {link.name}.
          </span>
          <AgentSelect agents={agents} value={agent} onChange={setChosen} />
        </div>
      )}
      {link && agent?.unavailable && <SignInFirst key={agent.id} agent={agent} />}
      {pending && <CloneProgress />}
      <Problem error={error} />
    </section>
  );
}
