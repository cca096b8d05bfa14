import { ChevronDown, GitBranch } from "lucide-react";
import type { Project } from "../api/types.ts";
import { Boundary } from "../ui/Boundary.tsx";
import { lazily } from "../ui/lazy.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { leadingLink } from "./link.ts";

const OriginList = lazily("OriginList", () => import("./OriginList.tsx"));

interface Props {
  project: Project;
  /** A branch, or the address of an issue or a pull request. Undefined for the trunk. */
  value: string | undefined;
  onChange: (from: string | undefined) => void;
}

export function OriginSelect({ project, value, onChange }: Props) {
  const list = useOverlay<true>();
  const name = value ? (leadingLink(value)?.name ?? value) : project.trunk;

  function choose(from: string) {
    list.close();
    onChange(from === project.trunk ? undefined : from);
  }

  return (
    <>
      <button
        type="button"
        className="select"
        title="Start from a branch, a pull request or an issue"
        aria-label={`Start from: ${name}`}
        aria-haspopup="dialog"
        onClick={() => list.open(true)}
      >
        <GitBranch />
        <span className="truncate">{name}</span>
        <ChevronDown />
      </button>
      {list.content && (
        <Boundary fallback={null}>
          <OriginList project={project} onChoose={choose} onClose={list.close} />
        </Boundary>
      )}
    </>
  );
}
