import { Archive, ChevronDown, FolderGit2, Inbox, Layers, ListFilter as Funnel, User, Users } from "lucide-react";
import { useMe } from "../auth/me.ts";
import { useCommands } from "../commands/useCommands.ts";
import { useProjects } from "../projects/useProjects.ts";
import { Menu } from "../ui/Menu.tsx";
import { createStore, useStore } from "../ui/store.ts";
import { useChats } from "./chats.ts";

interface Filter {
  project?: string;
  archived: boolean;
  /** Leaves out the chats that this person has no part in. */
  mine?: boolean;
}

/** Not kept past a reload: the app opens on everything that needs its user. */
export const listFilter = createStore<Filter>({ archived: false });

const change = (part: Partial<Filter>) => () => listFilter.set({ ...listFilter.get(), ...part });

export function ListFilter() {
  const { project, archived, mine } = useStore(listFilter);
  const projects = useProjects().data ?? [];
  const name = projects.find(({ id }) => id === project)?.name;
  useCommands([
    {
      id: "archived-chats",
      title: archived ? "Show open chats" : "Show archived chats",
      icon: archived ? <Inbox /> : <Archive />,
      run: change({ archived: !archived }),
    },
  ]);
  const me = useMe().id;
  const hasOthers = useChats()?.some((chat) => chat.owner_id !== me) || mine;
  const kind = archived ? (mine ? "My archived" : "Archived") : mine && "Mine";
  const shown = kind ? `${kind}${name ? ` in ${name}` : ""}` : (name ?? "All projects");
  return (
    <Menu
      label={`Filter chats: ${shown}`}
      className={`list-filter ${name || kind ? "filtered" : ""}`}
      trigger={
        <>
          <Funnel /> <span className="truncate">{shown}</span> <ChevronDown />
        </>
      }
      items={[
        { title: "Open", icon: <Inbox />, checked: !archived, run: change({ archived: false }) },
        { title: "Archived", icon: <Archive />, checked: archived, run: change({ archived: true }) },
        "separator",
        hasOthers && { title: "Everyone’s", icon: <Users />, checked: !mine, run: change({ mine: false }) },
        hasOthers && {
          title: "Mine",
          detail: "Also those that I am invited to or offered",
          icon: <User />,
          checked: Boolean(mine),
          run: change({ mine: true }),
        },
        hasOthers && "separator",
        { title: "All projects", icon: <Layers />, checked: !project, run: change({ project: undefined }) },
        ...projects.map(({ id, name: title }) => ({
          title,
          icon: <FolderGit2 />,
          checked: id === project,
          run: change({ project: id }),
        })),
      ]}
    />
  );
}
