import { Eye } from "lucide-react";
import { useSearchParams } from "wouter";
import { useAgents } from "../agents/agents.ts";
import { useMe } from "../auth/me.ts";
import { useChats } from "../chat-list/chats.ts";
import { useProjects } from "../projects/useProjects.ts";
import { lazily } from "../ui/lazy.ts";
import { Loading, NotLoaded, Placeholder } from "../ui/Placeholder.tsx";
import { NewChatForm } from "./NewChatForm.tsx";

const Welcome = lazily("Welcome", () => import("../projects/Welcome.tsx"));

export function NewChatScreen() {
  const latestProject = useChats()?.[0]?.project;
  const me = useMe();
  const [chosen] = useSearchParams();
  const projects = useProjects(chosen.get("project") ?? undefined);
  const agents = useAgents();

  if (projects.data?.length === 0) return <Welcome />;
  if (me.role === "viewer") {
    return (
      <Placeholder icon={<Eye />} title="You are a viewer">
        <p>Open a chat to follow its transcript, preview and changes.</p>
      </Placeholder>
    );
  }
  if (projects.data && agents.data)
    return <NewChatForm projects={projects.data} agents={agents.data} latestProject={latestProject} />;
  const error = projects.error ?? agents.error;
  if (!error) return <Loading />;
  return <NotLoaded title="A chat cannot be started now" error={error} />;
}
