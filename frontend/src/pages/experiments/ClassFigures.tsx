import { useState } from "react";
import type { ExperimentContest } from "../../api/schema";
import { sentence } from "../../text/format";
import { Segmented } from "../../ui/fields";
import { Swatch } from "../../ui/marks";
import { MeasuredCell, RunName } from "./cells";

export function ClassFigures({ contest: { runs }, columns }: { contest: ExperimentContest; columns: string[] }) {
  const [column, setColumn] = useState("0");
  const options = columns.map((title, index) => [String(index), title] as const);
  return (
    <section className="card stack" aria-label="Each class">
      <div className="split wrapping">
        <div>
          <h2>Each class</h2>
          <p className="aside">
            IoU is how well the mapped and the labelled ground overlap. Precision is how much of what was mapped is
            right, recall how much of the class was found, and F1 weighs both.
          </p>
        </div>
        <Segmented label="Figure" value={column} options={options} onChange={setColumn} />
      </div>
      <div className="overflowing">
        <table className="numbers ranking" aria-label="Each class's figures">
          <thead>
            <tr>
              <th>Run</th>
              {runs[0]?.classes.map(({ id, name, colour }) => (
                <th key={id}>
                  <Swatch colour={colour} /> {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {runs.map((run) => (
              <tr key={run.number}>
                <th scope="row">
                  <RunName run={run} />
                </th>
                {run.classes.map(({ id, status, figures: { [Number(column)]: measured } }) =>
                  measured && status === "tested" ? (
                    <MeasuredCell key={id} {...measured} />
                  ) : (
                    <td key={id} className="aside">
                      {sentence(status)}
                    </td>
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
