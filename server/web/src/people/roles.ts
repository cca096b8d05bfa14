import type { components } from "../api/schema.d.ts";

export type Role = components["schemas"]["Role"];

export const ROLES: Record<Role, { name: string; may: string }> = {
  viewer: { name: "Viewer", may: "Viewers read chats and changes, and use previews." },
  member: { name: "Member", may: "Members start chats, and steer and land their own." },
  admin: { name: "Admin", may: "Admins can do everything, in every project and chat." },
};

export const aRole = (role: Role) => `${role === "admin" ? "an" : "a"} ${role}`;
