import { useState } from "react";

/** Tracks a request that a person started: whether it is out, and why it failed. */
export function useAction() {
  const [pending, setPending] = useState(false);
  const [error, setError] = useState<Error>();

  async function run(action: () => Promise<unknown>) {
    setPending(true);
    setError(undefined);
    try {
      await action();
    } catch (failure) {
      setError(failure as Error);
    }
    setPending(false);
  }

  return { run, pending, error };
}
