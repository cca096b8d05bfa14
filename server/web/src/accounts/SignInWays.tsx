import { type ReactNode, useState } from "react";
import type { Provider, Slot } from "../api/types.ts";
import { Segmented } from "../ui/Segmented.tsx";
import { toast } from "../ui/toast.tsx";
import { DeviceCodeSignIn } from "./DeviceCodeSignIn.tsx";
import { KeyForm } from "./KeyForm.tsx";
import { planName } from "./providers.ts";
import "./accounts.css";

interface Props {
  provider: Provider;
  takesPlan: boolean;
  /** The account to take the place of. */
  replaces?: Slot;
  /** Offers sharing and a base URL. */
  administers?: boolean;
  /** A control that chooses the provider. */
  choice?: ReactNode;
  onDone?: () => void;
  /** In a dialog, which then needs a way out. */
  onCancel?: () => void;
}

export function SignInWays({ provider, takesPlan, replaces, administers, choice, onDone, onCancel }: Props) {
  // A phone may have reloaded the app while its owner was entering the code.
  const expectsPlan = replaces ? replaces === "plan" : provider.device_code || provider.accounts[0]?.slot === "plan";
  const [way, setWay] = useState<"key" | "plan">(expectsPlan ? "plan" : "key");
  const plan = takesPlan ? provider.plan : undefined;
  const chosenPlan = way === "plan" ? plan : undefined;
  const hasWays = plan && !replaces;

  const cancel = onCancel && (
    <button type="button" className="button" onClick={onCancel}>
      Cancel
    </button>
  );

  function finish() {
    toast(`Signed in to ${provider.name}`);
    onDone?.();
  }

  return (
    <div className="provider-sign-in">
      {(choice || hasWays) && (
        <div className="sign-in-choices">
          {choice}
          {hasWays && (
            <Segmented
              label="Sign in with"
              options={[
                { value: "key", text: "API key" },
                { value: "plan", text: planName(provider) },
              ]}
              value={way}
              onChange={setWay}
            />
          )}
        </div>
      )}
      {chosenPlan === "device_code" ? (
        <>
          <DeviceCodeSignIn provider={provider} onDone={finish} />
          {cancel && <div className="button-row">{cancel}</div>}
        </>
      ) : (
        <KeyForm
          // A key typed for one provider must not go to another.
          key={`${provider.id} ${way}`}
          provider={provider}
          slot={chosenPlan ? "plan" : replaces}
          takesPlan={takesPlan}
          administers={Boolean(administers && !chosenPlan && !provider.key_in_container)}
          cancel={cancel}
          onDone={finish}
        />
      )}
    </div>
  );
}
