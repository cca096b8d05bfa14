import { useEffect, useMemo, useRef } from "react";
import { useLocation, useSearch } from "wouter";
import { useIsPhone } from "../ui/useIsPhone.ts";
import type { ChatNavigation } from "./openChat.ts";
import { chatPath, type Query } from "./paths.ts";
import type { View } from "./views.tsx";

/** `view` is the one in the address. */
export function useChatNavigation(id: string, view: View): ChatNavigation & { closeStage: () => void } {
  const [, navigate] = useLocation();
  const search = useSearch();
  const isPhone = useIsPhone();

  const left = useRef<{ view: View; queries: Partial<Record<View, Query>> }>({ view, queries: {} });
  useEffect(() => {
    const query = { ...Object.fromEntries(new URLSearchParams(location.search)), at: undefined };
    left.current = { view, queries: { ...left.current.queries, [view]: query } };
  }, [view, search]);

  return useMemo(() => {
    function go(next: View, query = left.current.queries[next]) {
      const path = chatPath(id, next, query);
      navigate(path, { replace: path === location.pathname + location.search });
    }
    function show(next: View, query?: Query) {
      if (next !== "chat" || isPhone) return go(next, query);
      const stage = left.current.view;
      if (query) go(stage, { ...left.current.queries[stage], ...query });
    }
    return {
      show,
      closeStage: () => go("chat"),
      showTranscript: () => show("chat"),
      openFile: (path, line) => show("files", { path, line }),
      showEvent: (seq) => show("chat", { at: seq }),
      showTurn: (turn) => show("changes", { turn }),
    };
  }, [id, isPhone, navigate]);
}
