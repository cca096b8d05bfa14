import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";

interface Props {
  /** The label of the main button. */
  action: string;
  /** Undefined while there is nothing to do. */
  onAct: (() => Promise<unknown>) | undefined;
  onClose: () => void;
}

/** The buttons under each way of sharing. */
export function Footer({ action, onAct, onClose }: Props) {
  const { run, pending, error } = useAction();
  return (
    <>
      <Problem error={error} />
      <div className="button-row">
        <button type="button" className="button" onClick={onClose}>
          Close
        </button>
        <button
          type="button"
          className="button primary"
          disabled={pending || !onAct}
          onClick={() => onAct && run(onAct)}
        >
          {pending && <Spinner />}
          {action}
        </button>
      </div>
    </>
  );
}
