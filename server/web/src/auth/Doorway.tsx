import type { ReactNode } from "react";
import { Logo } from "../ui/Logo.tsx";
import { Problem } from "../ui/Problem.tsx";
import { useStore } from "../ui/store.ts";
import { useTitle } from "../ui/useTitle.ts";
import { endArrival } from "./link.ts";
import { token } from "./token.ts";
import "./auth.css";

/** The frame of every screen on the way in. */
export function Doorway({ title, children }: { title: string; children: ReactNode }) {
  useTitle(title);
  return (
    <main className="sign-in">
      <Logo size={40} />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

/** For a way in that leads nowhere. */
export function DeadEnd({ title, error }: { title: string; error: Error }) {
  const isSignedIn = Boolean(useStore(token));
  return (
    <Doorway title={title}>
      <Problem error={error} />
      <button type="button" className="button" onClick={endArrival}>
        {isSignedIn ? "Back to Toyon" : "Sign in another way"}
      </button>
    </Doorway>
  );
}
