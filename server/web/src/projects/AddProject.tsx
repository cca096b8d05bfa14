import { useState } from "react";
import { useLocation } from "wouter";
import { api, unwrap } from "../api/client.ts";
import type { Project } from "../api/types.ts";
import { newChatPath } from "../new-chat/path.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { NewApp } from "./NewApp.tsx";
import { useProjects } from "./useProjects.ts";
import "./projects.css";

/** The ways to get a project. Each leads to a new chat in it. */
export function AddProject() {
  const [, navigate] = useLocation();
  const { refresh } = useProjects();
  const [location, setLocation] = useState("");
  const { run, pending, error } = useAction();

  async function startIn(added: Promise<Project>, agent?: string) {
    navigate(newChatPath({ project: (await added).id, agent }));
    await refresh();
  }

  return (
    <div className="add-project">
      <section>
        <h2>Add a repository</h2>
        <p>A folder on the machine that Toyon runs on, or a URL to clone.</p>
        <form
          className="inline-form"
          onSubmit={(event) => {
            event.preventDefault();
            void run(() => startIn(unwrap(api.POST("/api/v1/projects", { body: { location: location.trim() } }))));
          }}
        >
          <input
            className="field"
            aria-label="Path or git URL"
            placeholder="Path or git URL"
            autoCapitalize="off"
            autoCorrect="off"
            spellCheck={false}
            value={location}
            onChange={(event) => setLocation(event.target.value)}
          />
          <button className="button primary" disabled={pending || !location.trim()}>
            {pending && <Spinner />}
            Add project
          </button>
        </form>
        <Problem error={error} />
      </section>
      <NewApp />
      <section>
        <h2>Or look around first</h2>
        <p>A scripted agent edits a small shop page while you watch. It needs no account and uses no model.</p>
        <ActionButton action={() => startIn(unwrap(api.POST("/api/v1/projects/sample")), "demo")}>
          Try the sample app
        </ActionButton>
      </section>
    </div>
  );
}
