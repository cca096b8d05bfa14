import { useEffect, useRef, useState } from "react";

/** Makes a request as a component appears, and never a second time: for one that uses a code up, or makes one. */
export function useOnce<T>(request: () => Promise<T>) {
  const [outcome, setOutcome] = useState<{ data?: T; error?: Error }>({});
  const isStarted = useRef(false);
  useEffect(() => {
    if (isStarted.current) return;
    isStarted.current = true;
    request().then(
      (data) => setOutcome({ data }),
      (error: Error) => setOutcome({ error }),
    );
  });
  return outcome;
}
