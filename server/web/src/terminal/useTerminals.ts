import { useEffect } from "react";
import useSWR from "swr";
import { api, inChat, unwrap } from "../api/client.ts";
import type { Transcript } from "../transcript/model.ts";

/** No event tells of a shell that another device opened, or of a worker found again after the server restarted. */
const POLL_MS = 3000;

export function useTerminals(id: string, { worker, servers }: Transcript, shown: boolean) {
  const fetchList = () => unwrap(api.GET("/api/v1/chats/{id}/terminals", inChat(id)));
  const { data, error, mutate } = useSWR(["terminals", id], fetchList, {
    refreshInterval: shown ? POLL_MS : 0,
    onErrorRetry: (_error, _key, _config, retry) => void setTimeout(retry, POLL_MS),
  });
  useEffect(() => {
    if (shown) void mutate();
  }, [shown, worker, servers, mutate]);

  return {
    terminals: data,
    error: error as Error | undefined,
    refresh: () => void mutate(),
    async open() {
      const opened = await unwrap(api.POST("/api/v1/chats/{id}/terminals", inChat(id)));
      await mutate();
      return opened;
    },
    async close(terminal: string) {
      await unwrap(api.DELETE("/api/v1/chats/{id}/terminals/{terminal}", { params: { path: { id, terminal } } }));
      await mutate((all) => all?.filter((other) => other.id !== terminal), { revalidate: false });
    },
  };
}
