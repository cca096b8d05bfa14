import { ChevronsUpDown, Plus, Server as ServerIcon } from "lucide-react";
import { useCommands } from "../commands/useCommands.ts";
import { Logo } from "../ui/Logo.tsx";
import { Menu } from "../ui/Menu.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { ServerDialog } from "./ServerDialog.tsx";
import { isHere, switchTo, useServers } from "./servers.ts";
import "./servers.css";

export function ServerSwitcher() {
  const servers = useServers();
  const adding = useOverlay<true>();
  const icon = <ServerIcon />;
  useCommands(
    servers.map(
      (server) =>
        !isHere(server) && { id: server.origin, title: `Switch to ${server.name}`, icon, run: () => switchTo(server) },
    ),
  );
  const name = servers.length > 1 ? servers.find(isHere)?.name : "Toyon";
  return (
    <>
      <Menu
        label={`${name}: switch server`}
        className="server-switcher"
        trigger={
          <>
            <Logo size={19} /> <span className="truncate">{name}</span> <ChevronsUpDown />
          </>
        }
        items={[
          ...servers.map((server) => ({
            title: server.name,
            icon,
            checked: isHere(server),
            run: () => isHere(server) || switchTo(server),
          })),
          "separator",
          { title: "Add a server", icon: <Plus />, run: () => adding.open(true) },
        ]}
      />
      {adding.content && <ServerDialog onClose={adding.close} />}
    </>
  );
}
