import { CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import { Spinner } from "./Spinner.tsx";

/** Fills a pane that has nothing else to show. */
export function Placeholder({ icon, title, children }: { icon: ReactNode; title: string; children?: ReactNode }) {
  return (
    <div className="placeholder">
      {icon}
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** For what could not be fetched. */
export function NotLoaded({ title, error }: { title: string; error: Error }) {
  return (
    <Placeholder icon={<CloudOff />} title={title}>
      <p role="alert">{error.message}</p>
    </Placeholder>
  );
}

/** Appears late, so that a quick load does not flash. */
export function Loading() {
  return (
    <output className="placeholder late" aria-label="Loading">
      <Spinner />
    </output>
  );
}
