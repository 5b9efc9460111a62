import type { ExperimentRun, Measured } from "../../api/schema";
import { figure, percent } from "../../text/format";

export const points = (share: number) => figure(100 * share, 1);

export const MeasuredCell = ({ value, interval }: Measured) => (
  <td>
    {percent(value)}
    {value !== null && <small>{interval ? interval.map(points).join(" to ") : "no interval"}</small>}
  </td>
);

export const RunName = ({ run }: { run: ExperimentRun }) => (
  <span>
    {run.number}. {run.title}
    <small>{run.detail}</small>
  </span>
);
