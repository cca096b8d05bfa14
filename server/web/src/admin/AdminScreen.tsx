import { Link } from "wouter";
import { useMe } from "../auth/me.ts";
import { PeopleAdmin } from "../people/PeopleAdmin.tsx";
import { ScreenHeader } from "../ui/ScreenHeader.tsx";
import { Unavailable } from "../ui/Unavailable.tsx";
import { AuditAdmin } from "./audit/AuditAdmin.tsx";
import { LoadAdmin } from "./load/LoadAdmin.tsx";
import { SpendAdmin } from "./spend/SpendAdmin.tsx";
import "./admin.css";

const TABS = [
  { id: "people", title: "People", Content: PeopleAdmin },
  { id: "load", title: "Load", Content: LoadAdmin },
  { id: "spend", title: "Spend", Content: SpendAdmin },
  { id: "audit", title: "Audit", Content: AuditAdmin },
];

export function AdminScreen({ tab = "people" }: { tab: string | undefined }) {
  const shown = TABS.find(({ id }) => id === tab);
  if (useMe().role !== "admin") return <Unavailable title="Only an admin can see this" />;
  if (!shown) return <Unavailable title="There is no such page" />;
  return (
    <>
      <ScreenHeader title="Admin" />
      <nav className="admin-tabs" aria-label="Admin">
        {TABS.map(({ id, title }) => (
          <Link key={id} href={`/admin/${id}`} aria-current={id === tab ? "page" : undefined}>
            {title}
          </Link>
        ))}
      </nav>
      <div className="scroller">
        <div className="page admin">
          <shown.Content />
        </div>
      </div>
    </>
  );
}
