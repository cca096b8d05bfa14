import type { components } from "../api/schema.d.ts";

export type Scope = components["schemas"]["Scope"];

export const SCOPES: Record<Scope, { name: string; may: string }> = {
  read: { name: "Read", may: "Reads chats and changes, and uses previews." },
  work: { name: "Work", may: "Also starts, steers and lands chats." },
  full: { name: "Full access", may: "Does all that you can, except sign devices in and make tokens." },
};
