import { ChevronLeft } from "lucide-react";
import { Link } from "wouter";

/** On a phone, where there is no sidebar, the way back to the list. */
export function HomeLink() {
  return (
    <Link href="/" className="icon-button phone-only" aria-label="All chats">
      <ChevronLeft />
    </Link>
  );
}
