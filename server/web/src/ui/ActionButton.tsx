import type { ReactNode } from "react";
import { Problem } from "./Problem.tsx";
import { Spinner } from "./Spinner.tsx";
import { useAction } from "./useAction.ts";

interface Props {
  action: () => Promise<unknown>;
  primary?: boolean;
  children: ReactNode;
}

/** A button that makes a request, followed by the reason if that fails. */
export function ActionButton({ action, primary, children }: Props) {
  const { run, pending, error } = useAction();
  return (
    <>
      <button
        type="button"
        className={primary ? "button primary" : "button"}
        disabled={pending}
        onClick={() => run(action)}
      >
        {pending && <Spinner />}
        {children}
      </button>
      <Problem error={error} />
    </>
  );
}
