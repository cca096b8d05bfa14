import { api, unwrap } from "../api/client.ts";
import { useProjects } from "../projects/useProjects.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { describeExpiry } from "../ui/Lifetime.tsx";
import { attempt, toast } from "../ui/toast.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { describeAccess } from "./access.ts";
import { InviteDialog } from "./InviteDialog.tsx";
import { LinkDialog } from "./LinkDialog.tsx";
import { aRole } from "./roles.ts";
import { type Invitation, useInvitations } from "./users.ts";

const whom = ({ name }: Invitation) => name ?? "somebody";

export function Invitations() {
  const { data: invitations, error, mutate } = useInvitations();
  const known = useProjects().data;
  const form = useOverlay<true>();
  const { content: made, open, close } = useOverlay<Invitation>();

  function show(invitation: Invitation) {
    open(invitation);
    void mutate();
  }

  async function withdraw({ id }: Invitation) {
    await unwrap(api.DELETE("/api/v1/invitations/{id}", { params: { path: { id } } })).finally(mutate);
    toast("Invitation withdrawn");
  }

  function describe({ role, projects, by, expires_at }: Invitation) {
    const access = describeAccess({ role, all_projects: !projects, projects: projects ?? [] }, known);
    return `${access} · from ${by.name} · ${describeExpiry(expires_at)}`;
  }

  return (
    <SettingGroup title="Invitations">
      <Setting name="Somebody new" text="You send them a link. They need no password.">
        <button type="button" className="button primary" onClick={() => form.open(true)}>
          Invite
        </button>
      </Setting>
      <SettingProblem error={error} isLoading={false} />
      {invitations?.map((invitation) => (
        <Setting key={invitation.id} name={invitation.name ?? "Unnamed"} badge="Invited" text={describe(invitation)}>
          <button
            type="button"
            className="button"
            aria-label={`Withdraw the invitation for ${whom(invitation)}`}
            onClick={() => attempt(() => withdraw(invitation))}
          >
            Withdraw
          </button>
        </Setting>
      ))}
      {form.content && <InviteDialog onMade={show} onClose={form.close} />}
      {made?.url && (
        <LinkDialog
          title={made.name ? `Send this to ${made.name}` : "Send this link"}
          text={`Whoever opens it can join as ${aRole(made.role)}. It works once, and ${describeExpiry(made.expires_at)}.`}
          url={made.url}
          onClose={close}
        />
      )}
    </SettingGroup>
  );
}
