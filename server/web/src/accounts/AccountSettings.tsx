import { useAgents } from "../agents/agents.ts";
import type { Provider, Slot } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { AccountRow } from "./AccountRow.tsx";
import { useProviders } from "./providers.ts";
import { SignInWays } from "./SignInWays.tsx";

export function AccountSettings() {
  const { data: providers, error } = useProviders();
  const agents = useAgents().data ?? [];
  const isAdmin = useMe().role === "admin";
  const { content: adding, open, close } = useOverlay<{ id: string; replaces?: Slot }>();
  const chosen = providers?.find(({ id }) => id === adding?.id);

  const usersOf = ({ id }: Provider) => agents.filter((agent) => agent.providers.includes(id));
  function describe(provider: Provider) {
    const names = usersOf(provider).map(({ name }) => name);
    return provider.accounts.length === 0 && names.length > 0 && `For ${names.join(", ")}`;
  }

  const plansAreOff = providers?.every(({ plan }) => !plan);
  return (
    <SettingGroup
      title="Accounts"
      text={`Your chats use ${plansAreOff ? "" : "your plan, then "}your key, then a shared key.`}
    >
      <SettingProblem error={error} isLoading={!providers} />
      {providers?.map((provider) => (
        <Setting key={provider.id} name={provider.name} text={describe(provider)}>
          <button
            type="button"
            className="button"
            aria-label={`Add an account for ${provider.name}`}
            onClick={() => open({ id: provider.id })}
          >
            Add
          </button>
          {provider.accounts.length > 0 && (
            <ul className="account-list" aria-label={`${provider.name} accounts`}>
              {provider.accounts.map((account) => (
                <AccountRow
                  key={account.slot}
                  provider={provider}
                  account={account}
                  agents={usersOf(provider)}
                  onReplace={() => open({ id: provider.id, replaces: account.slot })}
                />
              ))}
            </ul>
          )}
        </Setting>
      ))}
      {chosen && (
        <Dialog title={`Sign in to ${chosen.name}`} onClose={close}>
          {chosen.accounts.length > 0 && (
            <p>
              {adding?.replaces
                ? "This replaces the account that you chose."
                : "A new account replaces one of the same kind."}
            </p>
          )}
          <SignInWays
            provider={chosen}
            takesPlan
            replaces={adding?.replaces}
            administers={isAdmin}
            onDone={close}
            onCancel={close}
          />
        </Dialog>
      )}
    </SettingGroup>
  );
}
