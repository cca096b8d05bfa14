import { SearchX } from "lucide-react";
import { Link } from "wouter";
import { Placeholder } from "./Placeholder.tsx";

/** Stands in for a whole screen. */
export function Unavailable({ title, reason }: { title: string; reason?: string }) {
  return (
    <Placeholder icon={<SearchX />} title={title}>
      {reason && <p role="alert">{reason}</p>}
      <Link href="/" className="button">
        Back to chats
      </Link>
    </Placeholder>
  );
}
