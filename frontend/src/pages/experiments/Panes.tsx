import { Download } from "lucide-react";
import View from "ol/View";
import { useState } from "react";
import type { ExperimentRun, PlainClass } from "../../api/schema";
import { OpacitySlider, optionsOf, Segmented, SelectField } from "../../ui/fields";
import { Swatch } from "../../ui/marks";
import { RunName } from "./cells";
import { Pane } from "./Pane";

const LAYERS = { classes: "Classes", errors: "Errors" };
const unframed = () => new View({ maxZoom: 22, enableRotation: false, showFullExtent: true });

type Props = { runs: ExperimentRun[]; drawn: number[]; errorClasses: PlainClass[] };

/** The labels beside the held-out maps of the runs that are `drawn`. */
export function Panes({ runs, drawn, errorClasses }: Props) {
  const [{ scene, view }, setPlace] = useState(() => ({ scene: 0, view: unframed() }));
  const [layer, setLayer] = useState<keyof typeof LAYERS>("classes");
  const [opacity, setOpacity] = useState(1);
  const shown = runs.filter(({ number }) => drawn.includes(number));
  const first = shown[0] ?? runs[0];
  const reference = first?.maps[scene];
  if (!first || !reference) return null;
  const errors = layer === "errors";
  return (
    <section className="card stack" aria-label="Held-out maps">
      <div className="split wrapping">
        <div>
          <h2>Held-out maps</h2>
          <p className="aside">
            The test ground, as the models that had not seen it mapped it. Radar shows through where nothing was tested.
            The maps move together.
          </p>
        </div>
        <div className="pane-tools">
          {first.maps.length > 1 && (
            <SelectField
              label="Scene"
              value={String(scene)}
              options={first.maps.map((own, index) => [String(index), own.scene] as const)}
              onChange={(index) => setPlace({ scene: Number(index), view: unframed() })}
            />
          )}
          <OpacitySlider label="Opacity" value={opacity} onChange={setOpacity} />
          <Segmented label="Layer" value={layer} options={optionsOf(LAYERS)} onChange={setLayer} />
        </div>
      </div>
      <div className="panes" key={scene}>
        <Pane view={view} sheet={reference} tiles={reference.label_tiles} opacity={opacity} label="The labels">
          <span>
            Labels
            <small>{reference.label_tiles ? reference.scene : "They have been deleted, or made private."}</small>
          </span>
        </Pane>
        {shown.map((run) => {
          const sheet = run.maps[scene];
          if (!sheet) return null;
          const [tiles, file] = errors ? [sheet.error_tiles, sheet.error_file] : [sheet.class_tiles, sheet.class_file];
          const saving = `Download the ${layer} of run ${run.number} as a GeoTIFF`;
          return (
            <Pane key={run.number} {...{ view, sheet, tiles, opacity }} label={`The map of run ${run.number}`}>
              <RunName run={run} />
              <a className="icon-button" href={file} download aria-label={saving} title={saving}>
                <Download />
              </a>
            </Pane>
          );
        })}
      </div>
      <Key label="Classes" classes={first.classes} />
      {errors && <Key label="Errors" classes={errorClasses} />}
    </section>
  );
}

const Key = ({ label, classes }: { label: string; classes: PlainClass[] }) => (
  <ul className="pane-key" aria-label={`Key to the ${label.toLowerCase()}`}>
    {classes.map(({ id, name, colour }) => (
      <li key={id}>
        <Swatch colour={colour} /> {name}
      </li>
    ))}
  </ul>
);
