import { Crosshair, Download, Plus, Trash2, Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Layer, Sample } from "../../api/schema";
import { facts, figure, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { SelectField } from "../../ui/fields";
import { Menu } from "../../ui/Menu";
import { Loaded } from "../../ui/states";
import { DesignDialog } from "./DesignDialog";
import { DeleteSample, ExportPoints, ImportPoints } from "./dialogs";
import { canEstimate, useSamples } from "./queries";
import { Results } from "./Results";

type Props = { layer: Layer; zonesId?: string };

export function Estimates({ layer, zonesId }: Props) {
  const query = useSamples(layer.id);
  if (!layer.tiles) return null;
  return (
    <section className="stack estimating" aria-label="Hectares to report">
      <Loaded query={query}>{(samples) => <Samples key={layer.id} {...{ layer, zonesId, samples }} />}</Loaded>
    </section>
  );
}

function Samples({ layer, zonesId, samples }: Props & { samples: Sample[] }) {
  const { open } = useDialog();
  const [picked, setPicked] = useState("");
  const sample =
    samples.find(({ id }) => id === picked) ?? samples.find(({ layer_id }) => layer_id === layer.id) ?? samples[0];
  const design = () => open(<DesignDialog layer={layer} zonesId={zonesId} />);
  const upload = () => open(<ImportPoints layer={layer} zonesId={zonesId} />);
  if (!sample) {
    return (
      <>
        <h2>Hectares to report</h2>
        <p>Check some random points by eye, and get hectares that are corrected for the map's errors, with a range.</p>
        <div className="pair">
          <Button look="primary" icon={Crosshair} onClick={design}>
            Check a sample
          </Button>
          <Button icon={Upload} onClick={upload}>
            Upload points
          </Button>
        </div>
      </>
    );
  }
  const left = sample.count - sample.answered;
  return (
    <>
      <div className="split">
        <h2>Hectares to report</h2>
        <Menu label="Actions for the sample">
          <Button icon={Plus} onClick={design}>
            New sample
          </Button>
          <Button icon={Upload} onClick={upload}>
            Upload points
          </Button>
          <Button icon={Download} onClick={() => open(<ExportPoints sample={sample} />)}>
            Download the points
          </Button>
          <Button icon={Trash2} onClick={() => open(<DeleteSample sample={sample} />)}>
            Delete the sample
          </Button>
        </Menu>
      </div>
      {samples.length > 1 && (
        <SelectField
          label="Sample"
          value={sample.id}
          options={samples.map(({ id, name, zones_name, created }) => [id, facts(moment(created), zones_name, name)])}
          onChange={setPicked}
        />
      )}
      {sample.layer_id !== layer.id && (
        <p className="aside">
          This sample was drawn for another map. Its answers hold here too, if the ground has not changed since.
        </p>
      )}
      <p className="split">
        <span>
          {figure(sample.answered)} of {figure(sample.count)} points answered
        </span>
        <Link className={left ? "button primary" : undefined} href={`/sample/${sample.id}`}>
          {left ? "Check the points" : "See the points"}
        </Link>
      </p>
      {canEstimate(sample) && <Results sample={sample} layer={layer} zonesId={zonesId} />}
    </>
  );
}
