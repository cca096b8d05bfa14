import { useMe } from "../auth/me.ts";
import { Logo } from "../ui/Logo.tsx";
import { AddProject } from "./AddProject.tsx";
import { NoProjects } from "./NoProjects.tsx";
import { canAddProjects } from "./rights.ts";

/** For somebody who has no project yet. */
export function Welcome() {
  const me = useMe();
  return (
    <div className="page centred welcome">
      <Logo size={40} />
      <h1>Welcome to Toyon</h1>
      <p>
        Each chat gets its own copy of your project, a coding agent and the app running. Nothing reaches your main
        branch until you land it.
      </p>
      {canAddProjects(me) ? <AddProject /> : <NoProjects />}
    </div>
  );
}
