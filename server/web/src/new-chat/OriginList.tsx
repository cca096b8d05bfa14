import { CircleDot, GitBranch, GitPullRequest } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Origins, Project, Topic } from "../api/types.ts";
import { Finder } from "../files/Finder.tsx";
import { Modal } from "../ui/Modal.tsx";
import { leadingLink } from "./link.ts";

const ICONS = { Branch: <GitBranch />, "Pull request": <GitPullRequest />, Issue: <CircleDot /> };

interface Origin {
  kind: keyof typeof ICONS;
  text: string;
  from: string;
}

const branch = (name: string): Origin => ({ kind: "Branch", text: name, from: name });
const topics = (kind: Origin["kind"], list: Topic[] = []) =>
  list.map(({ number, title, url }): Origin => ({ kind, text: `#${number} ${title}`, from: url }));

/** The lists are cut short, so whatever is typed can be tried too. */
function asTyped(text: string): Origin[] {
  const link = leadingLink(text);
  if (link) return [{ kind: link.name.startsWith("issue") ? "Issue" : "Pull request", text: link.url, from: link.url }];
  return /^[^\s#]+$/.test(text) ? [branch(text)] : [];
}

interface Props {
  project: Project;
  onChoose: (from: string) => void;
  onClose: () => void;
}

export function OriginList({ project: { id, trunk }, onChoose, onClose }: Props) {
  const [text, setText] = useState("");
  const { data, error } = useSWR<Origins, Error>(
    ["origins", id],
    () => unwrap(api.GET("/api/v1/projects/{id}/origins", { params: { path: { id } } })),
    { revalidateOnFocus: false, shouldRetryOnError: false },
  );
  const words = text.toLowerCase().split(/\s+/);
  const found = [
    branch(trunk),
    ...topics("Pull request", data?.pulls),
    ...topics("Issue", data?.issues),
    ...(data?.branches ?? []).map(branch),
  ].filter((origin) => words.every((word) => origin.text.toLowerCase().includes(word)));
  const isKnown = Boolean(data ?? error);

  return (
    <Modal className="sheet finder-sheet" aria-label="Start from" onClose={onClose} light>
      <Finder
        label="Branch, pull request or issue"
        text={text}
        onText={setText}
        results={found.length === 0 && isKnown ? asTyped(text.trim()) : found}
        onChoose={({ from }) => onChoose(from)}
        status={
          isKnown
            ? (error?.message ?? data?.problem ?? (found.length === 0 && "None that is listed has such a name."))
            : "Looking…"
        }
        render={(origin) => (
          <>
            {ICONS[origin.kind]}
            <span className="truncate">{origin.text}</span>
            <span className="origin-kind">{origin.kind}</span>
          </>
        )}
      />
    </Modal>
  );
}
