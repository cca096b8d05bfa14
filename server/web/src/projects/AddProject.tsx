import { useLocation } from "wouter";
import { api, unwrap } from "../api/client.ts";
import type { Project } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { newChatPath } from "../new-chat/path.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { AddRepository } from "./AddRepository.tsx";
import { NewApp } from "./NewApp.tsx";
import { useProjects } from "./useProjects.ts";
import "./projects.css";

/** The ways to get a project. Each leads to a new chat in it. */
export function AddProject() {
  const [, navigate] = useLocation();
  const isAdmin = useMe().role === "admin";
  const { refresh } = useProjects();

  async function startIn(project: Project, agent?: string) {
    navigate(newChatPath({ project: project.id, agent }));
    await refresh();
  }

  return (
    <div className="add-project">
      <AddRepository onAdded={startIn} />
      <NewApp />
      {isAdmin && (
        <section>
          <h2>Or look around first</h2>
          <p>A scripted agent edits a small shop page while you watch. It needs no account and uses no model.</p>
          <ActionButton action={async () => startIn(await unwrap(api.POST("/api/v1/projects/sample")), "demo")}>
            Try the sample app
          </ActionButton>
        </section>
      )}
    </div>
  );
}
