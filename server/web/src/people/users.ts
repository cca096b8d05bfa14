import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { components } from "../api/schema.d.ts";

export type UserDetail = components["schemas"]["UserDetail"];
export type Invitation = components["schemas"]["Invitation"];

/** So that somebody who joins appears while the admin is looking. */
const POLLING = { refreshInterval: 5000 };

/** The options that address one person. */
export const forUser = ({ id }: UserDetail) => ({ params: { path: { id } } });

export const useUsers = () => useSWR<UserDetail[], Error>("users", () => unwrap(api.GET("/api/v1/users")), POLLING);

export const useInvitations = () =>
  useSWR<Invitation[], Error>("invitations", () => unwrap(api.GET("/api/v1/invitations")), POLLING);
