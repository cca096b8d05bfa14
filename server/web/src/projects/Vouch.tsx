import type { Project, Unvouched } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Callout } from "../ui/Callout.tsx";

interface Props {
  project: Project;
  unvouched: Unvouched;
  onVouch: (seen: Unvouched) => Promise<unknown>;
}

/** What a project's trunk names that nobody has vouched for yet. */
export function Vouch({ project, unvouched: { image, addresses }, onVouch }: Props) {
  const isAdmin = useMe().role === "admin";
  const canVouch = isAdmin || (project.can_manage && addresses.length > 0);
  return (
    <Callout tone="warn" title={`Something new on ${project.trunk} needs vouching for`}>
      {image && (
        <>
          <p>This image is not used until an admin vouches for it.</p>
          <pre className="log">{image}</pre>
        </>
      )}
      {addresses.length > 0 && (
        <>
          <p>
            Until {project.can_manage ? "you vouch" : "whoever manages the project vouches"} for these submodules or LFS
            servers, they get no credentials but the lander’s own, and must be public addresses.
          </p>
          <pre className="log">{addresses.join("\n")}</pre>
        </>
      )}
      {canVouch && (
        <ActionButton action={() => onVouch({ image: isAdmin ? image : null, addresses })}>
          {image && !isAdmin ? "Vouch for the addresses" : "Vouch"}
        </ActionButton>
      )}
    </Callout>
  );
}
