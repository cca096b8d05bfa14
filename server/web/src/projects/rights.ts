import type { User } from "../api/types.ts";

export const canAddProjects = ({ role, all_projects }: User) => role === "admin" || (role === "member" && all_projects);
