import { useState } from "react";
import type { Colleague, Project, Team, TeamDetail } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { ROLES } from "../people/roles.ts";
import { PeopleTicks } from "../sharing/PeopleTicks.tsx";
import { PersonList } from "../sharing/PersonList.tsx";
import { Dialog, DoneRow } from "../ui/Dialog.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Tick } from "../ui/Tick.tsx";
import { describeLanders } from "../landing/words.ts";
import { canAddProjects } from "./rights.ts";
import { usePeople } from "./usePeople.ts";
import { useTeam } from "./useTeam.ts";

const roleOf = ({ role }: Colleague) => ROLES[role].name;

interface Props {
  project: Project;
  onClose: () => void;
}

/** Who works in a project, and who lands. */
export function TeamDialog({ project, onClose }: Props) {
  const { data, error, save } = useTeam(project.id);
  const everyone = usePeople(canAddProjects(useMe()) && project.can_manage);
  // Until a field is edited it follows the server.
  const [edited, setEdited] = useState<Partial<Team>>({});
  const title = `People of ${project.name}`;
  const waiting = error ? <Problem error={error} /> : <Loading />;

  if (!project.can_manage) {
    return (
      <Dialog title={title} onClose={onClose} light>
        {data ? <Summary {...data} /> : waiting}
        <DoneRow focused onClose={onClose} />
      </Dialog>
    );
  }
  const team = data && { ...data.team, ...edited };
  return (
    <FormDialog
      title={title}
      action="Save"
      isComplete={Boolean(team)}
      onSubmit={() => team && save(team)}
      onClose={onClose}
    >
      {team ? (
        <Fields
          team={team}
          people={everyone.data ?? data.people}
          onChange={(part) => setEdited({ ...edited, ...part })}
        />
      ) : (
        waiting
      )}
      <Problem error={everyone.error} />
    </FormDialog>
  );
}

function Fields({
  team,
  people,
  onChange,
}: {
  team: Team;
  people: Colleague[];
  onChange: (part: Partial<Team>) => void;
}) {
  const choosable = people.filter(({ role }) => role !== "admin");
  const members = choosable.filter(({ id, role }) => role === "member" && (team.open || team.listed.includes(id)));
  return (
    <>
      <Tick
        label="Open"
        detail="Everyone belongs, except those who are kept to certain projects."
        checked={team.open}
        onChange={(open) => onChange({ open })}
      />
      <p className="hint">
        {choosable.length > 0
          ? "Admins always belong, and so do those ticked here."
          : "Only admins use this server so far."}
      </p>
      <PeopleTicks
        label="Listed people"
        people={choosable}
        value={team.listed}
        noteOn={roleOf}
        onChange={(listed) => onChange({ listed })}
      />
      <Tick
        label="Only some people land"
        detail="They and admins can land any chat that they can read. Otherwise, whoever drives a chat lands it."
        checked={Boolean(team.landers)}
        onChange={(isLimited) => onChange({ landers: isLimited ? [] : null })}
      />
      {team.landers && (
        <PeopleTicks
          label="Who may land"
          people={members}
          value={team.landers}
          noteOn={roleOf}
          onChange={(landers) => onChange({ landers })}
        />
      )}
      <Tick
        label="A second person approves"
        detail="Somebody other than the one who lands must first approve the very files."
        checked={team.needs_approval}
        onChange={(needs) => onChange({ needs_approval: needs })}
      />
    </>
  );
}

function Summary(detail: TeamDetail) {
  return (
    <>
      <p>
        {describeLanders(detail)} {detail.team.needs_approval && "A second person must approve first."}
      </p>
      <PersonList label="People" people={detail.people} noteOn={roleOf} />
      <p className="hint">An admin, or the member who added the project, can change this.</p>
    </>
  );
}
