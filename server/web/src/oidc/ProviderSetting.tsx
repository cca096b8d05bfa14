import { Setting } from "../settings/Setting.tsx";
import { ActionButton } from "../ui/ActionButton.tsx";
import { useProvider, visitProvider } from "./visit.ts";

export function ProviderSetting() {
  const provider = useProvider();
  if (!provider) return null;
  return (
    <Setting name={provider} text="Connect your account there, and it signs you in here on any device.">
      <ActionButton action={() => visitProvider({ provider, purpose: "connect" })}>Connect {provider}</ActionButton>
    </Setting>
  );
}
