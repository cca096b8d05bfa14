import { folderOf, nameOf } from "./tree.ts";
import "./path-label.css";

/** The folder gives way first when room is short. */
export function PathLabel({ path }: { path: string }) {
  const folder = folderOf(path);
  return (
    <span className="path-label">
      {folder && <span className="truncate">{folder}/</span>}
      <strong className="truncate">{nameOf(path)}</strong>
    </span>
  );
}
