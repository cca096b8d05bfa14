import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const ICONS = { good: <CircleCheck />, warn: <TriangleAlert />, bad: <CircleAlert /> };

export function Callout({ tone, title, children }: { tone: keyof typeof ICONS; title: string; children: ReactNode }) {
  return (
    <div className="callout" data-tone={tone}>
      <div className="callout-title">
        {ICONS[tone]}
        <strong>{title}</strong>
      </div>
      {children}
    </div>
  );
}
