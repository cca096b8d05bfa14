import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Colleague } from "../api/types.ts";

/** Everyone on the server. Only somebody who can add a project may ask. */
export const usePeople = (mayAsk: boolean) =>
  useSWR<Colleague[], Error>(mayAsk && "colleagues", () => unwrap(api.GET("/api/v1/people")));
