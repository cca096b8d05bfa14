import { CircleAlert } from "lucide-react";
import { WithCode } from "./WithCode.tsx";

export function Problem({ error }: { error: Error | undefined }) {
  if (!error) return null;
  return (
    <p className="problem" role="alert">
      <CircleAlert />
      <WithCode text={error.message} />
    </p>
  );
}
