import { type ReactNode, useId } from "react";
import { Problem } from "../ui/Problem.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import "./settings.css";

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

interface SettingProps {
  name: string;
  badge?: string | false;
  text?: ReactNode;
  children?: ReactNode;
}

/** A name and what it means, with its controls beside or under them. */
export function Setting({ name, badge, text, children }: SettingProps) {
  return (
    <div className="setting">
      <div className="setting-name">
        <h3>{name}</h3>
        {badge && <span className="badge">{badge}</span>}
        {text && <p>{text}</p>}
      </div>
      {children}
    </div>
  );
}
