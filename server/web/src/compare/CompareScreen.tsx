import { RotateCw } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { agentLabel, useAgents } from "../agents/agents.ts";
import type { Chat } from "../api/types.ts";
import { chatList } from "../chat-list/chats.ts";
import { chosenDevice, DEVICES } from "../preview/devices.tsx";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Callout } from "../ui/Callout.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { ScreenHeader } from "../ui/ScreenHeader.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { useStore } from "../ui/store.ts";
import { Unavailable } from "../ui/Unavailable.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { WithCode } from "../ui/WithCode.tsx";
import { Candidate } from "./Candidate.tsx";
import { groupInAddress } from "./path.ts";
import { started } from "./start.ts";
import "./compare.css";

export function CompareScreen() {
  const group = groupInAddress();
  const isPhone = useIsPhone();
  const list = useStore(chatList);
  const agents = useAgents().data;
  const device = useStore(chosenDevice);
  const latest = useStore(started);
  const [search, setSearch] = useSearchParams();
  const [reloads, setReloads] = useState(0);

  // An order that never changes, since moving a frame reloads it.
  const chats = (list?.chats ?? [])
    .filter((chat) => chat.group === group)
    .sort((a, b) => a.agent.localeCompare(b.agent) || a.id.localeCompare(b.id));
  const chosen = chats.find(({ id }) => id === search.get("chat")) ?? chats[0];
  const failures = latest?.group === group ? latest.failures : undefined;
  if (!chosen) return list?.live && !failures ? <Unavailable title="There is no such comparison" /> : <Loading />;

  function nameOf(chat: Chat) {
    const agent = agents?.find(({ id }) => id === chat.agent);
    return agent ? agentLabel(agent) : chat.agent;
  }

  return (
    <>
      <ScreenHeader title={`Compare: ${chats[0]?.title}`}>
        {!isPhone && <Segmented label="Device width" options={DEVICES} value={device} onChange={chosenDevice.set} />}
        <IconButton label="Reload the pages" icon={<RotateCw />} onClick={() => setReloads(reloads + 1)} />
      </ScreenHeader>
      {failures?.map(({ agent, error, retry }) => (
        <div key={agent.id} className="compare-failure" role="alert">
          <Callout tone="bad" title={`${agentLabel(agent)} did not start`}>
            <WithCode text={error.message} />
            <ActionButton action={retry}>Try again</ActionButton>
          </Callout>
        </div>
      ))}
      <div className="candidates">
        {chats.map((chat) => (
          <Candidate
            key={chat.id}
            chat={chat}
            name={nameOf(chat)}
            shown={!isPhone || chat === chosen}
            reloads={reloads}
          />
        ))}
      </div>
      {isPhone && chats.length > 1 && (
        <div className="compare-switch">
          <Segmented
            label="Agent"
            options={chats.map((chat) => ({ value: chat.id, text: nameOf(chat) }))}
            value={chosen.id}
            onChange={(chat) => setSearch({ chat }, { replace: true })}
          />
        </div>
      )}
    </>
  );
}
