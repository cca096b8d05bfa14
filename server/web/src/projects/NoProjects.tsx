import { useMe } from "../auth/me.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { useProjects } from "./useProjects.ts";
import "./projects.css";

/** For somebody who is in no project, and cannot add one. */
export function NoProjects() {
  const { name } = useMe();
  const { refresh } = useProjects();
  return (
    <div className="add-project">
      <section>
        <h2>You are not in a project yet</h2>
        <p>Ask an admin, or whoever invited you, to add {name} to one. Its chats then appear here.</p>
        <ActionButton action={() => refresh()}>Look again</ActionButton>
      </section>
    </div>
  );
}
