import { type ReactNode, useId } from "react";

export function SettingGroup({ title, children }: { title: string; children: ReactNode }) {
  const heading = useId();
  return (
    <section className="setting-group" aria-labelledby={heading}>
      <h2 id={heading}>{title}</h2>
      <div>{children}</div>
    </section>
  );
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
