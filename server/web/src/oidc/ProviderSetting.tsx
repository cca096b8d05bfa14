import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import { Setting } from "../settings/Setting.tsx";
import { ActionButton } from "../ui/ActionButton.tsx";
import { useProvider, visitProvider } from "./visit.ts";

export function ProviderSetting() {
  const provider = useProvider();
  const { data: identities } = useSWR(provider && "identities", () => unwrap(api.GET("/api/v1/identities")));
  if (!provider || !identities) return null;
  const isConnected = identities.length > 0;
  const text = isConnected
    ? "Your account there signs you in here, on any device."
    : "Connect your account there, and it signs you in here on any device.";
  return (
    <Setting name={provider} text={text}>
      {!isConnected && (
        <ActionButton action={() => visitProvider({ provider, purpose: "connect" })}>Connect {provider}</ActionButton>
      )}
    </Setting>
  );
}
