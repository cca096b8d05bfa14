import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface Props {
  className: string;
  summary: ReactNode;
  /** Holds until the reader chooses otherwise. */
  openByDefault?: boolean;
  children: ReactNode;
}

/** Renders its content only while open, so that hundreds of closed ones cost little. */
export function Disclosure({ className, summary, openByDefault = false, children }: Props) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? openByDefault;
  return (
    <details
      className={`disclosure ${className}`}
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(currentTarget.open)}
    >
      <summary>
        {summary}
        <ChevronRight className="chevron" />
      </summary>
      {open && children}
    </details>
  );
}
