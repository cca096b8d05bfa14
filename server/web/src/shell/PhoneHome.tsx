import type { ReactNode } from "react";
import { Link } from "wouter";
import { Account } from "../auth/Account.tsx";
import { Logo } from "../ui/Logo.tsx";

/** With no room for a sidebar, the list of chats goes under the new-chat form. */
export function PhoneHome({ newChat, list }: { newChat: ReactNode; list: ReactNode }) {
  return (
    <>
      <header className="bar">
        <div className="brand">
          <Logo size={22} /> Toyon
        </div>
        <Link href="/projects" className="button quiet">
          Projects
        </Link>
      </header>
      <div className="phone-home">
        {newChat}
        {list}
        <Account />
      </div>
    </>
  );
}
