export interface TreeRow {
  path: string;
  name: string;
  /** From 1. */
  level: number;
  isFolder: boolean;
  /** Its place among its siblings, from 1, and how many they are. */
  position: number;
  siblings: number;
}

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

/** The folders that hold `path`, the nearest first. */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder ? [folder, ...foldersAbove(folder)] : [];
}

/**
 * The rows in view, folders first. Closed folders are only skipped over, so a huge tree costs little.
 * `paths` are in git's order, which keeps each folder's files together.
 */
export function treeRows(paths: string[], open: ReadonlySet<string>): TreeRow[] {
  const rows: TreeRow[] = [];

  function list(prefix: string, start: number, end: number, level: number) {
    const folders: { path: string; start: number; end: number }[] = [];
    const files: string[] = [];
    for (let at = start; at < end;) {
      const path = paths[at] ?? "";
      const slash = path.indexOf("/", prefix.length);
      const first = at++;
      if (slash < 0) {
        files.push(path);
        continue;
      }
      const inside = path.slice(0, slash + 1);
      while (at < end && paths[at]?.startsWith(inside)) at++;
      folders.push({ path: path.slice(0, slash), start: first, end: at });
    }
    const siblings = folders.length + files.length;
    let position = 0;
    const add = (path: string, isFolder: boolean) =>
      rows.push({ path, name: path.slice(prefix.length), level, isFolder, position: ++position, siblings });
    for (const folder of folders) {
      add(folder.path, true);
      if (open.has(folder.path)) list(`${folder.path}/`, folder.start, folder.end, level + 1);
    }
    for (const path of files) add(path, false);
  }

  list("", 0, paths.length, 1);
  return rows;
}
