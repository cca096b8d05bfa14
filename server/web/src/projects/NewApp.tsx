import { useRef, useState } from "react";
import { useLocation } from "wouter";
import { useAgents } from "../agents/agents.ts";
import { api, unwrap } from "../api/client.ts";
import type { Attachment } from "../api/types.ts";
import { chatPath } from "../chat/paths.ts";
import { newMessageId } from "../composer/drafts.ts";
import { AgentSelect, pickAgent } from "../new-chat/AgentSelect.tsx";
import { SignInFirst } from "../new-chat/SignInFirst.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useStore } from "../ui/store.ts";
import { useAction } from "../ui/useAction.ts";
import { sentence } from "./sentence.ts";
import { useProjects } from "./useProjects.ts";

/** Makes an empty repository, and starts a chat that builds the app in it. */
export function NewApp() {
  const [, navigate] = useLocation();
  const { refresh } = useProjects();
  const agents = useAgents().data ?? [];
  const [chosen, setChosen] = useState<string>();
  const agent = pickAgent(agents, chosen);
  const typed = useStore(sentence);
  const text = typed.trim();
  const { run, pending, error } = useAction();
  // If only the chat fails, trying again must not make a second project.
  const made = useRef<{ text: string; project: string; brief: string; id: string }>(undefined);

  async function create() {
    if (made.current?.text !== text) {
      const { project, brief } = await unwrap(api.POST("/api/v1/projects/blank", { body: { description: text } }));
      made.current = { text, project: project.id, brief, id: newMessageId() };
    }
    const { project, brief, id } = made.current;
    const attachments: Attachment[] = [{ type: "note", title: "How a new app runs in Toyon", text: brief }];
    const body = { project, agent: agent?.id, message: { id, text, attachments } };
    navigate(chatPath((await unwrap(api.POST("/api/v1/chats", { body }))).chat));
    sentence.set("");
    await refresh();
  }

  return (
    <section>
      <h2>Start something new</h2>
      <p>Say what to build. Toyon makes a repository, and an agent gets to work.</p>
      <textarea
        className="field new-app-text"
        aria-label="What to build"
        placeholder="A page where my choir can sign up for concerts"
        rows={2}
        value={typed}
        onChange={(event) => sentence.set(event.target.value)}
      />
      <div className="new-app-controls">
        <AgentSelect agents={agents} value={agent} onChange={setChosen} />
        <button
          type="button"
          className="button primary"
          disabled={pending || !text || !agent || Boolean(agent.unavailable)}
          onClick={() => run(create)}
        >
          {pending && <Spinner />}
          Create project
        </button>
      </div>
      {text && agent?.unavailable && <SignInFirst key={agent.id} agent={agent} />}
      <Problem error={error} />
    </section>
  );
}
