import { FileDiff } from "lucide-react";
import { memo, useCallback } from "react";
import { type PaneProps, useOpenChat } from "../chat/openChat.ts";
import { usePaneQuery } from "../chat/usePaneQuery.ts";
import { useLatest } from "../files/useLatest.ts";
import { LandButton } from "../landing/LandButton.tsx";
import { RulesBar } from "../landing/RulesBar.tsx";
import { isWorking } from "../transcript/model.ts";
import { Loading, NotLoaded, Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { SendComments } from "./comments/SendComments.tsx";
import { StrayComment } from "./comments/StrayComment.tsx";
import { DiffView } from "./DiffView.tsx";
import { fetchDiff, useChangedFiles } from "./requests.ts";
import { type Scope, ScopeMenu } from "./ScopeMenu.tsx";
import "./changes.css";

export function Changes({ chat, transcript, shown }: PaneProps) {
  const { turn, commit, path } = usePaneQuery(shown);
  return (
    <ScopedChanges
      key={turn ?? commit}
      turn={turn ? Number(turn) : undefined}
      commit={turn ? undefined : commit}
      startAt={path}
      approvals={chat.approved_by.length}
      turns={chat.turns}
      pull={chat.pull?.state === "open" ? chat.pull.number : undefined}
      filesSeq={shown ? transcript.filesSeq : undefined}
      isBusy={isWorking(transcript) || Boolean(transcript.landing || transcript.sync)}
    />
  );
}

interface Props extends Scope {
  /** A file to scroll to. */
  startAt: string | undefined;
  /** How many people have approved the files. */
  approvals: number;
  turns: number;
  /** The chat's open pull request. */
  pull: number | undefined;
  /** Undefined while the pane is out of view. */
  filesSeq: number | undefined;
  /** Whether a turn, a landing or a sync is under way. */
  isBusy: boolean;
}

const ScopedChanges = memo(function ScopedChanges(props: Props) {
  const { turn, commit, startAt, approvals, turns, pull, filesSeq, isBusy } = props;
  const chat = useOpenChat();
  const isPhone = useIsPhone();
  const isAll = turn === undefined && commit === undefined;
  const fetchScope = useCallback((id: string) => fetchDiff(id, { turn, commit }), [turn, commit]);
  const scoped = useLatest(fetchScope, chat.id, commit ? 0 : filesSeq);
  const summary = useChangedFiles(chat.id, isAll || !chat.canLand ? undefined : filesSeq);
  const { data: diff, error } = scoped;
  const { data: toLand, isStale } = isAll ? scoped : summary;

  const hasChanges = toLand !== undefined && toLand.files.length > 0;
  const land = chat.canLand && hasChanges && (
    <LandButton diff={toLand} pull={pull} approvals={approvals} isBusy={isBusy} isStale={isStale} />
  );
  const scopeMenu = <ScopeMenu turn={turn} commit={commit} turns={turns} />;
  return (
    <>
      {diff && diff.files.length > 0 ? (
        <DiffView
          diff={diff}
          shown={filesSeq !== undefined}
          startAt={startAt}
          canDiscard={isAll && chat.canSteer}
          before={scopeMenu}
          after={!isPhone && land}
        />
      ) : (
        <>
          <div className="pane-bar">
            {scopeMenu}
            <span className="spacer" />
            {!isPhone && land}
          </div>
          {diff ? (
            <Placeholder icon={<FileDiff />} title={isAll ? "Nothing to land" : "No files changed"}>
              <p>
                {isAll
                  ? `Files that differ from ${chat.trunk} appear here as the agent works.`
                  : `This ${commit ? "commit" : "turn"} left the files as they were.`}
              </p>
            </Placeholder>
          ) : error ? (
            <NotLoaded title="The changes could not be loaded" error={error} />
          ) : (
            <Loading />
          )}
          {diff && <StrayComment sections={[]} />}
        </>
      )}
      {diff && <Problem error={error} />}
      {hasChanges && <RulesBar checkpoint={isAll && !isStale ? toLand.checkpoint : undefined} />}
      {chat.canLand && (
        <div className="changes-footer">
          {chat.canSteer && <SendComments />}
          {isPhone && land}
        </div>
      )}
    </>
  );
});
