import useSWR from "swr";
import { api, unwrap } from "../../api/client.ts";
import type { ManagedPolicy } from "../../api/types.ts";
import { Callout } from "../../ui/Callout.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { WithCode } from "../../ui/WithCode.tsx";

const REMOTE = { any: "Allowed", tailscale: "Only through Tailscale", off: "Off" };
const allowed = (isAllowed: boolean | undefined) => (isAllowed ? "Allowed" : "Off");

/** What the machine's managed policy allows, if it has one. */
export function PolicySummary() {
  const { data, error } = useSWR<ManagedPolicy, Error>("policy", () => unwrap(api.GET("/api/v1/policy")));
  if (!data?.managed) return <Problem error={error} />;
  const { policy, problem } = data;
  const rules = {
    Updates: allowed(policy.updates),
    Deploying: allowed(policy.deploy),
    "Remote access": REMOTE[policy.remote ?? "any"],
    Agents: policy.agents ? policy.agents.join(", ") || "None" : "All",
    "Custom agents": allowed(policy.customAgents),
    "Signing in with a plan": allowed(policy.planSignIn),
  };
  return (
    <section className="policy" aria-label="Managed policy">
      <h2>Managed policy</h2>
      <p className="hint">
        <WithCode text="Whoever manages this machine sets it, in `/etc/toyon/policy.json`." />
      </p>
      {problem && (
        <Callout tone="bad" title="The file cannot be used, so all that it governs is off">
          <p>
            <WithCode text={problem} />
          </p>
        </Callout>
      )}
      <dl>
        {Object.entries(rules).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
