import { FolderGit2, GitBranch, Globe, Network, Users } from "lucide-react";
import { Link } from "wouter";
import type { Project } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { listFilter } from "../chat-list/ListFilter.tsx";
import { newChatPath } from "../new-chat/path.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { Problem } from "../ui/Problem.tsx";
import { ScreenHeader } from "../ui/ScreenHeader.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { AddProject } from "./AddProject.tsx";
import { NoProjects } from "./NoProjects.tsx";
import { ACCESS_NAMES, OutboundDialog } from "./OutboundDialog.tsx";
import { canAddProjects } from "./rights.ts";
import { TeamDialog } from "./TeamDialog.tsx";
import { useProjects } from "./useProjects.ts";

const toNewChat = ({ id, name }: Project) => ({ href: newChatPath({ project: id }), title: `New chat in ${name}` });

const toChats = ({ id, name }: Project) => ({
  href: "/",
  title: `Chats in ${name}`,
  onClick: () => listFilter.set({ project: id, archived: false }),
});

export function ProjectsScreen() {
  const { data: projects, error, refresh } = useProjects();
  const me = useMe();
  const { role } = me;
  const isAdmin = role === "admin";
  const outbound = useOverlay<string>();
  const ruled = projects?.find(({ id }) => id === outbound.content);
  const people = useOverlay<string>();
  const peopled = projects?.find(({ id }) => id === people.content);

  function editOutbound(id: string) {
    outbound.open(id);
    void refresh();
  }

  return (
    <>
      <ScreenHeader title="Projects" />
      <div className="scroller">
        <div className="page">
          <Problem error={error} />
          <ul className="project-list">
            {projects?.map((project) => (
              <li key={project.id}>
                <Link {...(role === "viewer" ? toChats(project) : toNewChat(project))}>
                  {project.local ? <FolderGit2 /> : <Globe />}
                  <span className="project-name">
                    <strong className="truncate">{project.name}</strong>
                    <span className="truncate">{project.sample ? "The sample app" : project.location}</span>
                  </span>
                  <span className="project-trunk">
                    <GitBranch /> {project.trunk}
                  </span>
                </Link>
                {isAdmin && (
                  <button
                    type="button"
                    className="button quiet"
                    title="Network access"
                    aria-label={`Network access for ${project.name}: ${ACCESS_NAMES[project.outbound.access]}`}
                    onClick={() => editOutbound(project.id)}
                  >
                    <Network /> {ACCESS_NAMES[project.outbound.access]}
                  </button>
                )}
                <IconButton
                  label={`People of ${project.name}`}
                  icon={<Users />}
                  onClick={() => people.open(project.id)}
                />
              </li>
            ))}
          </ul>
          {canAddProjects(me) ? (
            <AddProject />
          ) : projects?.length === 0 ? (
            <NoProjects />
          ) : (
            <p className="tone-muted">Ask an admin if you need another project.</p>
          )}
        </div>
      </div>
      {ruled && <OutboundDialog project={ruled} onSaved={refresh} onClose={outbound.close} />}
      {peopled && <TeamDialog project={peopled} onClose={people.close} />}
    </>
  );
}
