import { ListFilter, User } from "lucide-react";
import { useEffect, useState } from "react";
import useSWR from "swr";
import { api, unwrap } from "../../api/client.ts";
import type { AuditKind } from "../../api/types.ts";
import { Select } from "../../ui/Select.tsx";
import { ExportButton } from "../ExportButton.tsx";
import { Entries, type Filter, KINDS } from "./Entries.tsx";
import "./audit.css";

const TYPING_MS = 200;
const KIND_OPTIONS = Object.entries(KINDS).map(([value, text]) => ({ value: value as AuditKind, text }));

export function AuditAdmin() {
  const [typed, setTyped] = useState("");
  const [filter, setFilter] = useState<Filter>({});
  const change = (part: Filter) => setFilter((earlier) => ({ ...earlier, ...part }));
  useEffect(() => {
    const timer = setTimeout(() => change({ q: typed.trim() || undefined }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  // Removed people too: what they did is still in the log.
  const users = useSWR("audited users", () => unwrap(api.GET("/api/v1/users"))).data ?? [];

  // What is in the field counts, even if the list has yet to follow it.
  const query = { ...filter, q: typed.trim() || undefined };
  const fetchCsv = () => unwrap(api.GET("/api/v1/audit.csv", { params: { query }, parseAs: "blob" }));
  return (
    <>
      <div className="admin-controls">
        <input
          className="field audit-search"
          type="search"
          aria-label="Search the audit log"
          placeholder="Search the audit log"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Select<AuditKind | "">
          label="Kind"
          icon={<ListFilter />}
          value={filter.kind ?? ""}
          options={[{ value: "", text: "Any kind" }, ...KIND_OPTIONS]}
          onChange={(kind) => change({ kind: kind || undefined })}
        />
        <Select
          label="Person"
          icon={<User />}
          value={filter.user ?? ""}
          options={[{ value: "", text: "Anybody" }, ...users.map(({ id, name }) => ({ value: id, text: name }))]}
          onChange={(user) => change({ user: user || undefined })}
        />
        <ExportButton name="audit" fetchCsv={fetchCsv} />
      </div>
      <Entries filter={filter} />
    </>
  );
}
