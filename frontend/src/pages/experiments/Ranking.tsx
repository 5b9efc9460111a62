import type { ExperimentContest, ExperimentResults, ExperimentRun, Measured } from "../../api/schema";
import { percent, sentence } from "../../text/format";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { Badge } from "../../ui/marks";
import { MeasuredCell, points, RunName } from "./cells";
import { KeepDialog } from "./KeepDialog";

const MOST_DRAWN = 5;
const TONES: Record<string, "good" | "info"> = { best: "good", "within noise": "info" };

type Props = {
  experiment: ExperimentResults;
  contest: ExperimentContest;
  drawn: number[];
  onDrawn: (numbers: number[]) => void;
};

export function Ranking({ experiment, contest: { columns, runs }, drawn, onDrawn }: Props) {
  const { open } = useDialog();
  const ends = runs.flatMap(({ figures: [first] }) => first?.interval ?? first?.value ?? []);
  const span = [Math.min(...ends), Math.max(...ends)];
  return (
    <div className="overflowing">
      <table className="numbers ranking standings" aria-label="Runs">
        <thead>
          <tr>
            <th>Run, ticked to draw its map</th>
            <th>Against the best</th>
            <td className="whisker" />
            {columns.map((title) => (
              <th key={title}>{title}</th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {runs.map((run, place) => {
            const others = drawn.filter((number) => number !== run.number);
            return (
              <tr key={run.number}>
                <th scope="row">
                  <label className="check">
                    <input
                      type="checkbox"
                      aria-label={`Draw run ${run.number}`}
                      checked={others.length < drawn.length}
                      disabled={others.length >= MOST_DRAWN}
                      onChange={({ target }) => onDrawn(target.checked ? [...drawn, run.number] : others)}
                    />
                    <RunName run={run} />
                  </label>
                </th>
                <Verdict run={run} />
                <td className="whisker">
                  {run.figures[0] && <Whisker {...run.figures[0]} span={span} tone={TONES[run.verdict]} />}
                </td>
                {run.figures.map((measured, index) => (
                  <MeasuredCell key={columns[index]} {...measured} />
                ))}
                <td>
                  <Button
                    look={place ? "plain" : "primary"}
                    aria-label={`Keep run ${run.number} as a model`}
                    onClick={() => open(<KeepDialog experiment={experiment} run={run} />)}
                  >
                    Keep
                  </Button>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Verdict({ run: { verdict, gap, margin, coverage } }: { run: ExperimentRun }) {
  return (
    <td>
      <Badge tone={TONES[verdict]}>{sentence(verdict)}</Badge>
      {gap !== null && margin !== null && (
        <small>
          by {points(gap)} ± {points(margin)} points
        </small>
      )}
      {coverage !== null && coverage < 1 && <small>classed {percent(coverage)} of the ground</small>}
    </td>
  );
}

/** The deciding figure and its interval, on a scale that all the runs share. */
function Whisker({ value, interval, span: [low = 0, high = 1], tone }: Measured & { span: number[]; tone?: string }) {
  if (value === null || high <= low) return null;
  const x = (share = value) => `${(100 * (share - low)) / (high - low)}%`;
  return (
    <svg className={tone} height={12} aria-hidden="true">
      <line x2="100%" y1={6} y2={6} stroke="var(--line)" />
      <line x1={x(interval?.[0])} x2={x(interval?.[1])} y1={6} y2={6} stroke="currentColor" strokeWidth={3} />
      <circle cx={x()} cy={6} r={5} fill="currentColor" />
    </svg>
  );
}
