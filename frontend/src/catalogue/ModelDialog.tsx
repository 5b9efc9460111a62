import { Download, ExternalLink } from "lucide-react";
import type { Accuracy, Figure, Model } from "../api/schema";
import { facts, figure, metres, percent, sentence } from "../text/format";
import { needsOf } from "../text/sensors";
import { Dialog } from "../ui/Dialog";
import { Figures } from "../ui/Figures";
import { Swatch } from "../ui/marks";
import { Notes, Notice } from "../ui/Notice";

export function ModelDialog({ model }: { model: Model }) {
  const { accuracy } = model;
  return (
    <Dialog wide title={model.name}>
      <p className="aside">
        {facts(
          `Method: ${model.preset_title}`,
          model.radar_band && `${model.radar_band} band`,
          needsOf(model),
          model.pixel_size_m && `${metres(model.pixel_size_m)} pixels`,
        )}
      </p>
      {model.simulated && (
        <Notice tone="warning">It was trained on simulated data. Do not use it on real scenes.</Notice>
      )}
      {accuracy ? (
        <>
          <Figures figures={figuresOf(accuracy)} />
          <details className="notes">
            <summary>Tested on ground that the model had not seen</summary>
            {sentence(accuracy.split)}
          </details>
        </>
      ) : (
        <Notice>Its accuracy is unknown, as it was {model.imported ? "imported" : "not tested"}.</Notice>
      )}
      <ClassTable model={model} />
      <Notes notes={model.notes} />
      <div className="actions">
        <a className="button plain" href={model.download} download>
          <Download /> Download the model
        </a>
        <a className="button primary" href={model.report} target="_blank" rel="noreferrer">
          <ExternalLink /> Open the report
        </a>
      </div>
    </Dialog>
  );
}

function figuresOf({ presence, unit, ...all }: Accuracy): Figure[] {
  const shares: [string, number | null, string][] = presence
    ? [
        ["Found", presence.recall, `of the tested ${unit} that have it were flagged (recall)`],
        ["Right when flagged", presence.precision, `of the flagged ${unit} do have it (precision)`],
        ["Both together", presence.f1, "is high only if both are (F1)"],
        ["Ranking", presence.average_precision, "is its precision over all thresholds (average precision)"],
      ]
    : [
        ["Accuracy", all.overall_accuracy, `of the tested ${unit} got the right class`],
        ["Balanced score", all.mean_f1, "counts every class alike (mean F1)"],
        ["Coverage", all.coverage, `of the tested ${unit} were given a class`],
      ];
  return shares
    .filter(([, share]) => share !== null)
    .map(([label, share, help]) => ({ label, value: percent(share), help }));
}

function ClassTable({ model: { classes, accuracy } }: { model: Model }) {
  return (
    <table className="numbers">
      <thead>
        <tr>
          <th>Class</th>
          <th>Labelled pixels</th>
          {accuracy && <th>Share found</th>}
          {accuracy && <th>Right when mapped</th>}
        </tr>
      </thead>
      <tbody>
        {classes.map(({ id, name, colour, pixels }) => {
          const tested = accuracy?.classes.find((each) => each.id === id);
          return (
            <tr key={id}>
              <th scope="row">
                <Swatch colour={colour} /> {name}
              </th>
              <td>{figure(pixels)}</td>
              {accuracy && <td>{percent(tested?.recall ?? null)}</td>}
              {accuracy && <td>{percent(tested?.precision ?? null)}</td>}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
