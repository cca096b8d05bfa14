import { CircleAlert } from "lucide-react";

export function Problem({ error }: { error: Error | undefined }) {
  if (!error) return null;
  return (
    <p className="problem" role="alert">
      <CircleAlert />
      <span>{error.message}</span>
    </p>
  );
}
