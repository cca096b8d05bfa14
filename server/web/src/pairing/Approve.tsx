import { keepApproval } from "../auth/approval.ts";
import { Doorway } from "../auth/Doorway.tsx";
import { useMe } from "../auth/me.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Callout } from "../ui/Callout.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { toast } from "../ui/toast.tsx";
import { useOnce } from "../ui/useOnce.ts";
import { confirmPairing, fetchPairing, type Newcomer, refusePairing } from "./requests.ts";
import { Words } from "./Words.tsx";

const leave = () => keepApproval(null);

async function fetchNewcomer(id: string) {
  const { newcomer } = await fetchPairing(id);
  if (!newcomer) throw new Error("No device is waiting. Run `toyon login` again.");
  return newcomer;
}

/** Where the link that `toyon login` prints leads. */
export function Approve({ id }: { id: string }) {
  const me = useMe();
  const { data: newcomer, error } = useOnce(() => fetchNewcomer(id));

  async function approve(device: Newcomer) {
    await confirmPairing(id, device);
    toast("The device is signed in");
    leave();
  }

  async function refuse() {
    // It may have expired, and nobody can use it unapproved.
    await refusePairing(id).catch(() => {});
    toast("The device was not signed in");
    leave();
  }

  if (error) {
    return (
      <Doorway title="This request cannot be approved">
        <Problem error={error} />
        <button type="button" className="button" onClick={leave}>
          Back to Toyon
        </button>
      </Doorway>
    );
  }
  if (!newcomer) return <Loading />;
  return (
    <Doorway title="Sign a device in as you?">
      <p>
        A device at <strong>{newcomer.address}</strong>, which calls itself <strong>{newcomer.device}</strong>, shows
        these words.
      </p>
      <Words words={newcomer.words} />
      <Callout tone="warn" title={`It could do all that you can, as ${me.name}`}>
        <p>
          Approve only if you have just run <code>toyon login</code> yourself, and it shows the same words. If somebody
          sent you this link, refuse.
        </p>
      </Callout>
      <ActionButton primary action={() => approve(newcomer)}>
        Sign it in as me
      </ActionButton>
      <ActionButton action={refuse}>Refuse</ActionButton>
    </Doorway>
  );
}
