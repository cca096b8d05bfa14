import { X } from "lucide-react";
import { memo, useEffect, useState } from "react";
import { Components, Tokens } from "../design/Design.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { closeOnBack } from "../ui/overlays.ts";
import { Segmented } from "../ui/Segmented.tsx";
import { createStore, useStore } from "../ui/store.ts";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { ChangedFiles } from "./ChangedFiles.tsx";
import type { OutlineFile } from "./outlineFile.ts";
import "./side-panel.css";

const LISTS = [
  { value: "changed", text: "Changed" },
  { value: "tokens", text: "Tokens" },
  { value: "components", text: "Components" },
];

const chosenList = createStore("changed");

export function useSidePanel(shown: boolean) {
  const [isOn, setOn] = useState(false);
  const isSheet = useIsPhone() && isOn && shown;
  useEffect(() => (isSheet ? closeOnBack(() => setOn(false)) : undefined), [isSheet]);
  const [toggle] = useState(() => () => setOn((was) => !was));
  return { isOn, toggle };
}

interface Props {
  filesSeq: number;
  outlineFile: OutlineFile;
  onClose: () => void;
}

/** Lists whose rows outline their part of the page. Even as a sheet it is not modal: the page must stay in view. */
export const SidePanel = memo(function SidePanel({ filesSeq, outlineFile, onClose }: Props) {
  const list = useStore(chosenList);
  const [filter, setFilter] = useState("");
  const fits = (...texts: string[]) => texts.some((text) => text.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <aside className="side-panel" aria-label="Design and changed files">
      <div className="side-panel-head">
        <Segmented label="List" options={LISTS} value={list} onChange={chosenList.set} />
        <IconButton label="Close the panel" icon={<X />} onClick={onClose} />
        <input
          type="search"
          className="field"
          aria-label="Filter"
          placeholder="Filter"
          autoCapitalize="none"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      </div>
      <div className="scroller" key={list}>
        {list === "changed" && <ChangedFiles filesSeq={filesSeq} fits={fits} outlineFile={outlineFile} />}
        {list === "tokens" && <Tokens filesSeq={filesSeq} fits={fits} />}
        {list === "components" && <Components filesSeq={filesSeq} fits={fits} />}
      </div>
    </aside>
  );
});
