import { Link } from "wouter";
import type { Share } from "../../api/types.ts";
import { chatPath } from "../../chat/paths.ts";
import { useProjects } from "../../projects/useProjects.ts";
import { megabytes } from "./units.ts";

/** What each chat, and each of Toyon's own containers, takes of the machine. */
export function Shares({ shares }: { shares: Share[] }) {
  const projects = useProjects().data;
  if (shares.length === 0) return <p className="tone-muted">No chat is using this machine.</p>;
  const most = Math.max(1, ...shares.map(({ memory_mb }) => memory_mb));
  const facts = ({ owner, project, running }: Share) =>
    [owner?.name ?? "Toyon", projects?.find(({ id }) => id === project)?.name ?? project, !running && "Not running"]
      .filter(Boolean)
      .join(" · ");
  return (
    <table className="figures" aria-label="Each chat’s share">
      <thead>
        <tr>
          {["Chat", "Cores", "Memory", "Disk"].map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {shares.map((share, index) => (
          <tr key={share.chat ?? index}>
            <th scope="row">
              <div className="truncate">
                {share.chat ? <Link href={chatPath(share.chat)}>{share.title}</Link> : share.title}
              </div>
              <div className="hint truncate">{facts(share)}</div>
            </th>
            <td>{share.running ? share.cpu.toFixed(2) : "–"}</td>
            <td>
              {share.running ? megabytes(share.memory_mb) : "–"}
              <div className="share-bar" style={{ width: `${(share.memory_mb / most) * 100}%` }} />
            </td>
            <td>{megabytes(share.disk_mb)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
