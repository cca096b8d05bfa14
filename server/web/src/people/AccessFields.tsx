import { useProjects } from "../projects/useProjects.ts";
import { ChoiceList } from "../ui/ChoiceList.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import type { Access } from "./access.ts";
import { type Role, ROLES } from "./roles.ts";
import "../ui/labelled.css";
import "./people.css";

const ROLE_OPTIONS = Object.entries(ROLES).map(([value, { name, may }]) => ({
  value: value as Role,
  text: name,
  detail: may,
}));
const REACHES = [
  { value: "open", text: "All open projects" },
  { value: "chosen", text: "Chosen ones" },
];

interface Props {
  access: Access;
  /** Whether projects can be chosen on top of the open ones. An invitation has one or the other. */
  combines?: boolean;
  onChange: (access: Access) => void;
}

export function AccessFields({ access, combines, onChange }: Props) {
  const known = useProjects().data ?? [];
  const { role, all_projects, projects } = access;
  const tick = (id: string, isOn: boolean) =>
    onChange({ ...access, projects: isOn ? [...projects, id] : projects.filter((other) => other !== id) });

  return (
    <>
      <ChoiceList
        label="Role"
        options={ROLE_OPTIONS}
        value={role}
        onChange={(next) => onChange({ ...access, role: next })}
      />
      {role !== "admin" && (
        <div className="labelled">
          <span aria-hidden>Projects</span>
          <Segmented
            label="Projects"
            options={REACHES}
            value={all_projects ? "open" : "chosen"}
            onChange={(reach) => onChange({ ...access, all_projects: reach === "open" })}
          />
        </div>
      )}
      {role !== "admin" && (combines || !all_projects) && (
        <fieldset className="project-ticks">
          <legend className="hint">
            {known.length === 0
              ? "There are no projects yet."
              : all_projects
                ? "And these, open or not:"
                : "Only these:"}
          </legend>
          {known.map(({ id, name }) => (
            <label key={id} className="tick">
              <input
                type="checkbox"
                checked={projects.includes(id)}
                onChange={({ target }) => tick(id, target.checked)}
              />
              <span className="truncate">{name}</span>
            </label>
          ))}
        </fieldset>
      )}
    </>
  );
}
