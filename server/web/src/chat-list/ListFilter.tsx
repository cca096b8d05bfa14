import { Archive, ChevronDown, FolderGit2, Inbox, Layers, ListFilter as Funnel } from "lucide-react";
import { useCommands } from "../commands/useCommands.ts";
import { useProjects } from "../projects/useProjects.ts";
import { Menu } from "../ui/Menu.tsx";
import { createStore, useStore } from "../ui/store.ts";

interface Filter {
  project?: string;
  archived: boolean;
}

/** Not kept past a reload: the app opens on everything that needs its user. */
export const listFilter = createStore<Filter>({ archived: false });

const change = (part: Partial<Filter>) => () => listFilter.set({ ...listFilter.get(), ...part });

export function ListFilter() {
  const { project, archived } = useStore(listFilter);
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
  const shown = archived ? `Archived${name ? ` in ${name}` : ""}` : (name ?? "All projects");
  return (
    <Menu
      label={`Filter chats: ${shown}`}
      className={`list-filter ${name || archived ? "filtered" : ""}`}
      trigger={
        <>
          <Funnel /> <span className="truncate">{shown}</span> <ChevronDown />
        </>
      }
      items={[
        { title: "Open", icon: <Inbox />, checked: !archived, run: change({ archived: false }) },
        { title: "Archived", icon: <Archive />, checked: archived, run: change({ archived: true }) },
        "separator",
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
