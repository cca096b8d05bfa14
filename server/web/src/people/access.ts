import type { Project } from "../api/types.ts";
import { type Role, ROLES } from "./roles.ts";

const MOST_NAMED = 3;

/** What somebody may do, and where. */
export interface Access {
  role: Role;
  all_projects: boolean;
  /** The ids of those that list them. */
  projects: string[];
}

/** Such as "Member · all open projects, shop". */
export function describeAccess({ role, all_projects, projects }: Access, known: Project[] = []) {
  if (role === "admin") return ROLES.admin.name;
  const names = known.filter(({ id }) => projects.includes(id)).map(({ name }) => name);
  const listed = names.length > MOST_NAMED ? [`${names.length} projects`] : names;
  const places = all_projects ? ["all open projects", ...listed] : listed;
  return `${ROLES[role].name} · ${places.join(", ") || "no project"}`;
}
