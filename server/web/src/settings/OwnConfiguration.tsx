import { useState } from "react";
import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { confirm } from "../ui/confirm.tsx";
import { Copyable } from "../ui/Copyable.tsx";
import { Log } from "../ui/Log.tsx";
import { count } from "../ui/text.ts";
import { WithCode } from "../ui/WithCode.tsx";
import { Setting, SettingGroup, SettingProblem } from "./Setting.tsx";

const PATH = "/api/v1/own-files";
const COMMAND = `TOYON_URL=${location.origin} TOYON_TOKEN=YOUR_TOKEN toyon agents import`;

export function OwnConfiguration() {
  const { data: files, error, mutate } = useSWR<string[], Error>("own files", () => unwrap(api.GET(PATH)));
  const [isListed, setListed] = useState(false);

  async function remove() {
    const text = "Your chats go without them from their next turn. Your computer keeps its own.";
    if (!(await confirm({ title: "Remove your imported files?", text, action: "Remove", danger: true }))) return;
    await unwrap(api.PUT(PATH, { body: { files: [] } }));
    await mutate();
  }

  return (
    <SettingGroup
      title="Your own configuration"
      text="Your agents’ instructions, commands, skills, hooks and MCP servers, for your chats alone."
    >
      <SettingProblem error={error} isLoading={!files} />
      {files?.length === 0 && <Setting name="Nothing is imported" />}
      {files && files.length > 0 && (
        <Setting name={`${count(files.length, "file")} imported`}>
          <button type="button" className="button" aria-expanded={isListed} onClick={() => setListed(!isListed)}>
            {isListed ? "Hide" : "Show"}
          </button>
          <ActionButton action={remove}>Remove</ActionButton>
          {isListed && <Log text={files.map((path) => `~/${path}`).join("\n")} />}
        </Setting>
      )}
      <Setting
        name="Import from your computer"
        text={
          <WithCode text="Run this there, with an API token that has full access. On the server itself, its owner needs only `toyon agents import`. It replaces an earlier import." />
        }
      >
        <Copyable label="Copy the command" text={COMMAND} />
      </Setting>
    </SettingGroup>
  );
}
