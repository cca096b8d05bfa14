import type { Chat, ChatUsage, Usage } from "../api/types.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { BudgetMeter } from "./BudgetMeter.tsx";
import { describeBudget, describeCost, describeUsage, shortNumber } from "./format.ts";
import { useLiveUsage } from "./useChatUsage.ts";

interface Props {
  chat: Chat;
  /** Undefined for somebody who may not. */
  onSetBudget: (() => void) | undefined;
  onClose: () => void;
}

export function UsageDialog({ chat, onSetBudget, onClose }: Props) {
  const { data: usage, error } = useLiveUsage(chat);
  return (
    <Dialog title="Usage and budget" onClose={onClose} light>
      {usage ? <Figures {...usage} /> : !error && <Loading />}
      <Problem error={error} />
      <div className="button-row">
        {onSetBudget && (
          <button type="button" className="button" onClick={onSetBudget}>
            Set budget
          </button>
        )}
        <button type="button" className="button primary" onClick={onClose} data-autofocus>
          Done
        </button>
      </div>
    </Dialog>
  );
}

function Figures({ total, turns, budget }: ChatUsage) {
  return (
    <>
      <p>
        {total.requests > 0 ? describeUsage(total) : "No model request has gone through Toyon"}
        {!describeBudget(budget) && " · no limit"}
      </p>
      <BudgetMeter usage={total} budget={budget} />
      {turns.length > 0 && (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
        <section className="turn-usage" aria-label="By turn" tabIndex={0}>
          <table>
            <thead>
              <tr>
                {["Turn", "Input", "Cached", "Output", "Cost"].map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {turns.toReversed().map((turn) => (
                <Row key={turn.turn} name={turn.turn} usage={turn} />
              ))}
            </tbody>
            <tfoot>
              <Row name="All" usage={total} />
            </tfoot>
          </table>
        </section>
      )}
    </>
  );
}

function Row({ name, usage }: { name: string | number; usage: Usage }) {
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>{shortNumber(usage.input_tokens)}</td>
      <td>{shortNumber(usage.cache_read_tokens + usage.cache_write_tokens)}</td>
      <td>{shortNumber(usage.output_tokens)}</td>
      <td>{describeCost(usage)}</td>
    </tr>
  );
}
