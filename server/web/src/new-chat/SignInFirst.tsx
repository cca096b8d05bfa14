import { agentLabel } from "../agents/agents.ts";
import type { Agent } from "../api/types.ts";
import { Boundary } from "../ui/Boundary.tsx";
import { lazily } from "../ui/lazy.ts";
import "./new-chat.css";

const ProviderSignIn = lazily("ProviderSignIn", () => import("../accounts/ProviderSignIn.tsx"));

export function SignInFirst({ agent }: { agent: Agent }) {
  const title = `Sign in to use ${agentLabel(agent)}`;
  return (
    <section className="new-chat-sign-in" aria-label={title}>
      <h2>{title}</h2>
      <Boundary fallback={null}>
        <ProviderSignIn agent={agent.id} />
      </Boundary>
    </section>
  );
}
