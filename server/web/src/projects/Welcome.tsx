import { useMe } from "../auth/me.ts";
import { Logo } from "../ui/Logo.tsx";
import { AddProject } from "./AddProject.tsx";

/** The first run: there is no project yet. */
export function Welcome() {
  const isAdmin = useMe().role === "admin";
  return (
    <div className="page centred welcome">
      <Logo size={40} />
      <h1>Welcome to Toyon</h1>
      <p>
        Each chat gets its own copy of your project, a coding agent and the app running. Nothing reaches your main
        branch until you land it.
      </p>
      {isAdmin ? <AddProject /> : <p>There are no projects yet. Ask an admin to add one.</p>}
    </div>
  );
}
