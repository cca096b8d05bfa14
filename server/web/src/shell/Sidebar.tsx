import { FolderGit2, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useRoute } from "wouter";
import { Account } from "../auth/Account.tsx";
import { Logo } from "../ui/Logo.tsx";

export function Sidebar({ children }: { children: ReactNode }) {
  return (
    <aside className="sidebar">
      <div className="brand">
        <Logo size={20} /> Toyon
      </div>
      <nav aria-label="Main">
        <Destination href="/">
          <SquarePen /> New chat
        </Destination>
        <Destination href="/projects">
          <FolderGit2 /> Projects
        </Destination>
      </nav>
      <div className="sidebar-list">{children}</div>
      <Account />
    </aside>
  );
}

function Destination({ href, children }: { href: string; children: ReactNode }) {
  const [isHere] = useRoute(href);
  return (
    <Link href={href} className="destination" aria-current={isHere ? "page" : undefined}>
      {children}
    </Link>
  );
}
