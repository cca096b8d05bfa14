import { useEffect, useState } from "react";
import useSWR from "swr";
import { statusOf } from "../api/client.ts";
import { Callout } from "../ui/Callout.tsx";
import { Copyable } from "../ui/Copyable.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { toast } from "../ui/toast.tsx";
import { useAction } from "../ui/useAction.ts";
import { useOnce } from "../ui/useOnce.ts";
import { confirmPairing, fetchPairing, type Newcomer, type Pairing, refusePairing, startPairing } from "./requests.ts";
import { Words } from "./Words.tsx";

const POLL_MS = 700;
const EXPIRED = "The code has expired. It lasts five minutes.";
const REFUSED = "That device was turned away. Somebody else may have seen the code, so keep the next one to yourself.";

const isOver = (error: unknown) => statusOf(error) === 404;

interface Props {
  onPaired: () => void;
  onClose: () => void;
}

export function PairDialog(props: Props) {
  const [round, setRound] = useState(0);
  return (
    <Dialog title="Pair a phone" onClose={props.onClose}>
      <Round key={round} onAgain={() => setRound(round + 1)} {...props} />
    </Dialog>
  );
}

/** The life of one code. */
function Round({ onAgain, onPaired, onClose }: Props & { onAgain: () => void }) {
  const { data: pairing, error: notStarted } = useOnce(startPairing);
  const [differs, setDiffers] = useState(false);
  const id = differs ? undefined : pairing?.id;
  const { run, pending, error } = useAction();
  const { data: latest, error: notFetched } = useSWR<Pairing, Error>(
    id && ["pairing", id],
    ([, wanted]: [string, string]) => fetchPairing(wanted),
    { refreshInterval: POLL_MS, dedupingInterval: 0, shouldRetryOnError: (cause) => !isOver(cause) },
  );

  // However its code leaves the screen, it stops working.
  useEffect(() => (id ? () => void refusePairing(id).catch(() => {}) : undefined), [id]);

  async function accept(pairingId: string, newcomer: Newcomer) {
    await confirmPairing(pairingId, newcomer);
    toast(`${newcomer.device} is signed in`);
    onPaired();
    onClose();
  }

  const cancel = (
    <button type="button" className="button" onClick={onClose}>
      Cancel
    </button>
  );
  // One that is being confirmed is soon gone too, and has not expired.
  if (notStarted || differs || (isOver(notFetched) && !pending)) {
    return (
      <>
        {notStarted ? <Problem error={notStarted} /> : <p role="alert">{differs ? REFUSED : EXPIRED}</p>}
        <div className="button-row">
          {cancel}
          <button type="button" className="button primary" onClick={onAgain}>
            Show a new code
          </button>
        </div>
      </>
    );
  }
  if (!pairing) return <Loading />;
  const newcomer = latest?.newcomer;
  if (!newcomer) {
    return (
      <>
        <Code {...pairing} />
        <Problem error={notFetched} />
        <div className="button-row">{cancel}</div>
      </>
    );
  }
  return (
    <>
      <p role="alert">
        <strong>{newcomer.device}</strong>, at {newcomer.address}, has opened the code. Does your phone show the same
        words? Confirming signs it in as you.
      </p>
      <Words words={newcomer.words} />
      <Problem error={error} />
      <div className="button-row">
        <button type="button" className="button" disabled={pending} onClick={() => setDiffers(true)}>
          They differ
        </button>
        <button
          type="button"
          className="button primary"
          disabled={pending}
          onClick={() => run(() => accept(pairing.id, newcomer))}
        >
          They match
        </button>
      </div>
    </>
  );
}

function Code({ qr, url, problem }: Pairing) {
  return (
    <>
      <p>Scan this with the phone’s camera, or open the link there. It works once, within five minutes.</p>
      {problem && (
        <Callout tone="warn" title="A phone may not reach this server">
          <p>{problem}</p>
        </Callout>
      )}
      {qr && (
        <img className="pairing-code" alt="QR code of the link" src={`data:image/svg+xml,${encodeURIComponent(qr)}`} />
      )}
      {url && <Copyable label="Copy the link" text={url} />}
    </>
  );
}
