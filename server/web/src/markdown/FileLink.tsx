import { createContext, type ReactNode, use } from "react";
import { findPlace } from "./paths.ts";

/** The files that text below it may name, and how to open one. */
export const LinkedFiles = createContext<
  { files: ReadonlySet<string>; open: (path: string, line?: number) => void } | undefined
>(undefined);

/** Its children, which open `target` if that is one of the files. */
export function FileLink({ target, children }: { target: string; children: ReactNode }) {
  const linked = use(LinkedFiles);
  const place = linked && findPlace(target, linked.files);
  if (!place) return children;
  return (
    <button type="button" className="file-link" onClick={() => linked.open(place.path, place.line)}>
      {children}
    </button>
  );
}
