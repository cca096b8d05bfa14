import { api, unwrap } from "../api/client.ts";
import { SCOPES } from "../api-tokens/scopes.ts";
import { useProjects } from "../projects/useProjects.ts";
import { Setting } from "../settings/Setting.tsx";
import { confirm } from "../ui/confirm.tsx";
import { describeExpiry } from "../ui/Lifetime.tsx";
import { Problem } from "../ui/Problem.tsx";
import { timeAgo } from "../ui/text.ts";
import { useAction } from "../ui/useAction.ts";
import type { Token } from "./tokens.ts";

export function TokenRow({ token, onRevoked }: { token: Token; onRevoked: () => Promise<unknown> }) {
  const { id, name, scope, project, created_at, used_at, expires_at, current } = token;
  const projectName = useProjects().data?.find((each) => each.id === project)?.name;
  const { run, pending, error } = useAction();

  async function revoke() {
    const text = scope
      ? "Whatever uses this token stops working at once."
      : "It is signed out at once. A passkey on it can still sign in, until that is removed.";
    if (!(await confirm({ title: `Revoke ${name}?`, text, action: "Revoke", danger: true }))) return;
    await unwrap(api.DELETE("/api/v1/tokens/{id}", { params: { path: { id } } }));
    await onRevoked();
  }

  const facts = [
    scope ? SCOPES[scope].name : `Signed in ${timeAgo(created_at)}`,
    project && `only in ${projectName ?? "one project"}`,
    used_at ? `used ${timeAgo(used_at)}` : scope && "never used",
    scope && describeExpiry(expires_at),
  ];
  return (
    <Setting name={name} badge={current && "This device"} text={facts.filter(Boolean).join(" · ")}>
      {!current && (
        <button
          type="button"
          className="button"
          aria-label={`Revoke ${name}`}
          disabled={pending}
          onClick={() => run(revoke)}
        >
          Revoke
        </button>
      )}
      <Problem error={error} />
    </Setting>
  );
}
