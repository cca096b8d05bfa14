import { Component as ComponentIcon } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { api, inChat, unwrap } from "../api/client.ts";
import type { Component } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import { useLink } from "../preview/link.ts";
import { type ListProps, MoreRows, MOST_ROWS, NoRows, OutlineRow } from "../preview/OutlineRow.tsx";
import { Sample } from "./Sample.tsx";
import { distinct, expand, GROUPS, groupOf } from "./tokens.ts";
import { useSurvey } from "./useSurvey.ts";
import "./design.css";

const fetchDesign = (id: string) => unwrap(api.GET("/api/v1/chats/{id}/design", inChat(id)));

const isColour = (value: string) => !/var\(|^(inherit|initial|unset)$/.test(value) && CSS.supports("color", value);

export function Tokens({ filesSeq, fits }: ListProps) {
  const link = useLink();
  const { data, error } = useRefetched(fetchDesign, useOpenChat().id, filesSeq);
  const tokens = useMemo(() => distinct(data?.tokens ?? []), [data]);
  const live = useSurvey(useMemo(() => ({ tokens: tokens.map(({ name }) => name), components: [] }), [tokens]));

  const declared = new Map(tokens.map(({ name, value }) => [name, value]));
  const valued = tokens.map((token, index) => {
    const value = live?.values[index] || expand(token.value, declared);
    return { ...token, value, group: groupOf(token.name, value, isColour) };
  });
  const rows = valued.filter(({ name, value, group }) => fits(name, value, group));
  if (rows.length === 0) {
    return (
      <NoRows isLoaded={Boolean(data)} error={error}>
        {tokens.length > 0 ? "No token matches." : "The project’s CSS custom properties appear here. It declares none."}
      </NoRows>
    );
  }
  const listed = rows.slice(0, MOST_ROWS);
  return (
    <>
      {GROUPS.map((group) => (
        <Section key={group} title={group}>
          {listed
            .filter((token) => token.group === group)
            .map(({ name, value, path, line }) => (
              <OutlineRow
                key={name}
                name={name}
                detail={value}
                source={{ path, line }}
                before={<Sample group={group} name={name} value={value} />}
                outline={(on, reveal) => link.outline(on ? { kind: "token", name } : undefined, reveal)}
              />
            ))}
        </Section>
      ))}
      <MoreRows total={rows.length} />
    </>
  );
}

/** The path goes along only where the name is not enough, since it costs the page its source maps. */
function namesOf(components: Component[]) {
  const uses = new Map<string, number>();
  for (const { name } of components) uses.set(name, (uses.get(name) ?? 0) + 1);
  return components.map(({ name, path }) => (uses.get(name) === 1 ? { name } : { name, path }));
}

export function Components({ filesSeq, fits }: ListProps) {
  const link = useLink();
  const { data, error } = useRefetched(fetchDesign, useOpenChat().id, filesSeq);
  const question = useMemo(() => ({ tokens: [], components: namesOf(data?.components ?? []) }), [data]);
  const live = useSurvey(question);

  const all = (data?.components ?? []).map((component, index) => {
    return { ...component, count: live?.counts[index] ?? 0, asked: question.components[index] };
  });
  const rows = all.filter(({ name, path }) => fits(name, path));
  if (rows.length === 0) {
    return (
      <NoRows isLoaded={Boolean(data)} error={error}>
        {all.length > 0 ? "No component matches." : "React, Vue and Svelte components appear here. None was found."}
      </NoRows>
    );
  }
  rows.sort((a, b) => Math.sign(b.count) - Math.sign(a.count) || a.name.localeCompare(b.name));
  const listed = rows.slice(0, MOST_ROWS);
  const draw = ({ name, path, line, count, asked }: (typeof rows)[number]) => (
    <OutlineRow
      key={`${path}:${line}`}
      name={name}
      detail={path}
      source={{ path, line }}
      before={<ComponentIcon className={count > 0 ? "tone-active" : "tone-faint"} />}
      after={count > 0 && <span className="badge">×{count}</span>}
      outline={(on, reveal) => link.outline(on && asked ? { kind: "component", ...asked } : undefined, reveal)}
    />
  );
  return (
    <>
      <Section title="On this page">{listed.filter(({ count }) => count > 0).map(draw)}</Section>
      <Section title={live ? "Elsewhere" : "In the project"}>{listed.filter(({ count }) => !count).map(draw)}</Section>
      <MoreRows total={rows.length} />
    </>
  );
}

function Section({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <section className="design-group">
      <h3>
        {title} <span>{children.length}</span>
      </h3>
      <ul aria-label={title}>{children}</ul>
    </section>
  );
}
