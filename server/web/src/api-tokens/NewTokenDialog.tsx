import { FolderGit2 } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "../api/client.ts";
import { useProjects } from "../projects/useProjects.ts";
import { ChoiceList } from "../ui/ChoiceList.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";
import { inSeconds, Lifetime } from "../ui/Lifetime.tsx";
import { Select } from "../ui/Select.tsx";
import { type Scope, SCOPES } from "./scopes.ts";
import "../ui/labelled.css";

const OPTIONS = Object.entries(SCOPES).map(([value, { name, may }]) => ({
  value: value as Scope,
  text: name,
  detail: may,
}));

export function NewTokenDialog({ onMade, onClose }: { onMade: (token: string) => void; onClose: () => void }) {
  const projects = useProjects().data ?? [];
  const [name, setName] = useState("");
  const [scope, setScope] = useState<Scope>("read");
  const [project, setProject] = useState("");
  const [days, setDays] = useState(30);
  const canNarrow = scope !== "full" && projects.length > 0;

  async function make() {
    const body = { name, scope, project: (canNarrow && project) || null, seconds: inSeconds(days) };
    const { token } = await unwrap(api.POST("/api/v1/tokens", { body }));
    if (token) onMade(token);
  }

  return (
    <FormDialog
      title="New API token"
      action="Make token"
      isComplete={name.trim() !== ""}
      onSubmit={make}
      onClose={onClose}
    >
      <label>
        Name
        <input
          className="field"
          placeholder="What will use it"
          autoComplete="off"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </label>
      <ChoiceList label="Scope" options={OPTIONS} value={scope} onChange={setScope} />
      {canNarrow && (
        <div className="labelled">
          <span aria-hidden>Project</span>
          <Select
            label="Project"
            icon={<FolderGit2 />}
            options={[
              { value: "", text: "All of yours" },
              ...projects.map((each) => ({ value: each.id, text: each.name })),
            ]}
            value={project}
            onChange={setProject}
          />
        </div>
      )}
      <Lifetime choices={[7, 30, 90, 365]} days={days} onChange={setDays} />
    </FormDialog>
  );
}
