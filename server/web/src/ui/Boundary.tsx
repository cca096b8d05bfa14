import { CircleAlert, RefreshCw } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { Loading, Placeholder } from "./Placeholder.tsx";

/** What Chrome, Firefox, Safari and Vite say of a script or style sheet that could not be fetched. */
const MISSING_CHUNK = /dynamically imported module|module script failed|Unable to preload/i;

/** Waits for lazily loaded children, and keeps a failure of theirs from taking the rest of the app along. */
export class Boundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (thrown: unknown) => ({
    error: thrown instanceof Error ? thrown : new Error(String(thrown)),
  });

  render() {
    const { children, fallback = <Loading /> } = this.props;
    const { error } = this.state;
    if (!error) return <Suspense fallback={fallback}>{children}</Suspense>;
    const isMissing = MISSING_CHUNK.test(error.message);
    return (
      <Placeholder
        icon={isMissing ? <RefreshCw /> : <CircleAlert className="tone-bad" />}
        title={isMissing ? "This part of Toyon could not be loaded" : "Something went wrong here"}
      >
        <p role="alert">
          {isMissing ? "Toyon has been updated since this tab was opened, or cannot be reached." : error.message}
        </p>
        <button type="button" className="button" onClick={() => location.reload()}>
          Reload Toyon
        </button>
      </Placeholder>
    );
  }
}
