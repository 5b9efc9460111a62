import type { ChangeDetail, FromTo } from "../../api/schema";
import { figure, hectares, sentence } from "../../text/format";
import { Swatch } from "../../ui/marks";
import { amount } from "./words";

export function KindsTable({ change: { kinds, approximate } }: { change: ChangeDetail }) {
  if (!kinds.length) return <p className="aside">Nothing.</p>;
  return (
    <div className="sideways">
      <table className="numbers">
        <thead>
          <tr>
            <th>Before review</th>
            <th>Patches</th>
            <th>Area</th>
          </tr>
        </thead>
        <tbody>
          {kinds.map((kind) => (
            <tr key={kind.what}>
              <th scope="row">
                <Swatch colour={kind.colour} /> {sentence(kind.what)}
              </th>
              <td>{figure(kind.patches)}</td>
              <td>{amount(kind, approximate)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function FromToTable({ table: { classes, amounts, unit } }: { table: FromTo }) {
  const written = unit === "ha" ? hectares : figure;
  return (
    <section className="card stack" aria-label="From and to">
      <div>
        <h2>From and to, in {unit === "ha" ? "hectares" : unit}</h2>
        <p className="aside">A row is what the ground was, and a column what it became. Grey figures did not change.</p>
      </div>
      <div className="sideways">
        <table className="numbers from-to">
          <thead>
            <tr>
              <th>From</th>
              {classes.map(({ name }, column) => (
                <th key={column}>To {name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {classes.map(({ name, colour }, row) => (
              <tr key={row}>
                <th scope="row">
                  <Swatch colour={colour} /> {name}
                </th>
                {amounts[row]?.map((value, column) => (
                  <td key={column} className={row === column ? "same" : ""}>
                    {value ? written(value) : "·"}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
