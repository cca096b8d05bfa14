import { ChartColumn } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { api, unwrap } from "../../api/client.ts";
import { Loading, Placeholder } from "../../ui/Placeholder.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Segmented } from "../../ui/Segmented.tsx";
import { dollars, shortNumber } from "../../usage/format.ts";
import { ExportButton } from "../ExportButton.tsx";
import { SpendChart } from "./SpendChart.tsx";
import { addUp, COLOURS, daysUpTo, type Grouping, type Measure, toGroups, toStacks, type Totals } from "./stacks.ts";
import "./spend.css";

const PERIODS = [7, 30, 90].map((days) => ({ value: days, text: `${days} days` }));
const GROUPINGS: { value: Grouping; text: string }[] = [
  { value: "user", text: "Person" },
  { value: "project", text: "Project" },
  { value: "model", text: "Model" },
];
const MEASURES: { value: Measure; text: string }[] = [
  { value: "usd", text: "Dollars" },
  { value: "tokens", text: "Tokens" },
];
const SCALES = { usd: { floor: 0.02, format: dollars }, tokens: { floor: 2, format: shortNumber } };

async function fetchSpend(days: number) {
  const rows = await unwrap(api.GET("/api/v1/spend", { params: { query: { days } } }));
  return { rows, days: daysUpTo(Date.now(), days, rows) };
}

type Period = Awaited<ReturnType<typeof fetchSpend>>;

export function SpendAdmin() {
  const [days, setDays] = useState(30);
  const [by, setBy] = useState<Grouping>("user");
  const [chosen, setMeasure] = useState<Measure>();
  const { data, error } = useSWR<Period, Error>(["spend", days], () => fetchSpend(days), { keepPreviousData: true });
  // A team that is all on plans spends tokens, and no dollars.
  const measure = chosen ?? (data?.rows.length && data.rows.every(({ usd }) => usd === 0) ? "tokens" : "usd");
  const fetchCsv = () => unwrap(api.GET("/api/v1/spend.csv", { params: { query: { days } }, parseAs: "blob" }));
  return (
    <>
      <div className="admin-controls">
        <Segmented label="Period" options={PERIODS} value={days} onChange={setDays} />
        <Segmented label="Measure" options={MEASURES} value={measure} onChange={setMeasure} />
        <Segmented label="Split by" options={GROUPINGS} value={by} onChange={setBy} />
        <ExportButton name="spend" fetchCsv={fetchCsv} />
      </div>
      <Problem error={error} />
      {data ? <Figures {...data} by={by} measure={measure} /> : !error && <Loading />}
    </>
  );
}

function Figures({ rows, days, by, measure }: Period & { by: Grouping; measure: Measure }) {
  if (rows.length === 0) {
    return (
      <Placeholder icon={<ChartColumn />} title={`Nothing spent in ${days.length} days`}>
        <p>Model requests that go through Toyon are counted here.</p>
      </Placeholder>
    );
  }
  const groups = toGroups(rows, by, measure);
  const legend = groups.map(({ name, colour }) =>
    colour === COLOURS - 1 && groups.length > COLOURS ? "Others" : name,
  );
  return (
    <>
      <SpendChart key={days.length} stacks={toStacks(rows, by, measure, days)} legend={legend} {...SCALES[measure]} />
      <table className="figures" aria-label="Totals">
        <thead>
          <tr>
            {[GROUPINGS.find(({ value }) => value === by)?.text, "Requests", "Tokens", "Cost"].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {groups.map((group) => (
            <Row key={group.name} {...group} />
          ))}
        </tbody>
        <tfoot>
          <Row name="All" {...addUp(rows)} />
        </tfoot>
      </table>
      <p className="hint">Days are in UTC. Dollars leave out requests on a plan, and those with no known price.</p>
    </>
  );
}

function Row({ name, colour, requests, tokens, usd }: Totals & { name: string; colour?: number }) {
  return (
    <tr>
      <th scope="row" className="truncate" title={name}>
        {colour !== undefined && <span className="spend-swatch" data-colour={colour} />}
        {name}
      </th>
      <td>{requests.toLocaleString("en")}</td>
      <td>{shortNumber(tokens)}</td>
      <td>{dollars(usd)}</td>
    </tr>
  );
}
