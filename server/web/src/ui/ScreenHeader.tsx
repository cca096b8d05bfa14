import type { ReactNode } from "react";
import { HomeLink } from "./HomeLink.tsx";
import { useTitle } from "./useTitle.ts";

export function ScreenHeader({ title, children }: { title: string; children?: ReactNode }) {
  useTitle(title);
  return (
    <header className="bar">
      <HomeLink />
      <h1 className="truncate screen-title">{title}</h1>
      {children}
    </header>
  );
}
