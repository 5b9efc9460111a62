import { Download, ExternalLink } from "lucide-react";
import type { Model } from "../api/schema";
import { facts, figure, metres, percent, sentence } from "../text/format";
import { channels } from "../text/radar";
import { Dialog } from "../ui/Dialog";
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
          channels(model.bands).join(", "),
          model.pixel_size_m && `${metres(model.pixel_size_m)} pixels`,
        )}
      </p>
      {model.simulated && (
        <Notice tone="warning">It was trained on simulated data. Do not use it on real scenes.</Notice>
      )}
      {accuracy ? (
        <>
          <dl className="figures">
            <Figure
              name="Accuracy"
              share={accuracy.overall_accuracy}
              meaning="of the tested pixels got the right class"
            />
            <Figure name="Balanced score" share={accuracy.mean_f1} meaning="counts every class alike (mean F1)" />
            <Figure name="Coverage" share={accuracy.coverage} meaning="of the tested pixels were given a class" />
          </dl>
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

function Figure({ name, share, meaning }: { name: string; share: number | null; meaning: string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        {percent(share)}
        <small>{meaning}</small>
      </dd>
    </div>
  );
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
