import { type ReactNode, useId } from "react";
import { Problem } from "../ui/Problem.tsx";
import { Loading } from "../ui/Placeholder.tsx";

export function SettingGroup({ title, text, children }: { title: string; text?: string; children: ReactNode }) {
  const heading = useId();
  return (
    <section className="setting-group" aria-labelledby={heading}>
      <h2 id={heading}>{title}</h2>
      {text && <p className="hint">{text}</p>}
      <div>{children}</div>
    </section>
  );
}

/** Stands in for a group's rows until they are known. */
export function SettingProblem({ error, isLoading }: { error: Error | undefined; isLoading: boolean }) {
  if (!error && !isLoading) return null;
  return <div className="setting">{error ? <Problem error={error} /> : <Loading />}</div>;
}

/** A name and what it means, with its controls beside or under them. */
export function Setting({ name, text, children }: { name: string; text?: ReactNode; children?: ReactNode }) {
  return (
    <div className="setting">
      <div className="setting-name">
        <h3>{name}</h3>
        {text && <p>{text}</p>}
      </div>
      {children}
    </div>
  );
}
