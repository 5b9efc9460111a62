import { useStudy } from "../api/queries";
import type { StudyTable } from "../api/schema";
import { count } from "../text/format";
import { Dialog } from "../ui/Dialog";
import { Figures } from "../ui/Figures";
import { Notes, Notice } from "../ui/Notice";
import { Loaded } from "../ui/states";
import { Downloads } from "./Downloads";

export function StudyDialog({ studyId }: { studyId: string }) {
  const query = useStudy(studyId);
  return (
    <Dialog wide title={query.data?.name ?? "Study"}>
      <Loaded query={query}>
        {(study) => (
          <>
            <p className="headline">{study.headline}</p>
            <Figures figures={study.figures} />
            <Notice tone="warning">{study.caution}</Notice>
            {study.tables.map((table) => (
              <Rows key={table.title} table={table} />
            ))}
            <Notes notes={study.notes} />
            <Downloads study={study} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Rows({ table: { title, columns, rows, total } }: { table: StudyTable }) {
  return (
    <div className="scrolling">
      <table className="numbers">
        <caption>{title}</caption>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {total > rows.length && <p className="aside">The download has {count(total - rows.length, "more row")}.</p>}
    </div>
  );
}
