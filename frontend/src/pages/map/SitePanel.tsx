import { Download, GraduationCap, Paintbrush, Scan, Shapes } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import type { Layer, Scene } from "../../api/schema";
import { ClassifyDialog } from "../../catalogue/ClassifyDialog";
import { EntryMenu } from "../../catalogue/EntryMenu";
import { ExportDialog } from "../../catalogue/ExportDialog";
import { mapPathOf, studioPathOf } from "../../catalogue/entries";
import { Flags } from "../../catalogue/Flags";
import { Sharing } from "../../catalogue/Sharing";
import { TrainDialog } from "../../catalogue/TrainDialog";
import type { Opacities } from "../../catalogue/useOpacities";
import { useMap, zoomTo } from "../../map/context";
import { day, facts, metres } from "../../text/format";
import { Button, IconButton } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { OpacitySlider, optionsOf, Segmented, SelectField } from "../../ui/fields";
import { Notes, Notice } from "../../ui/Notice";
import { Hectares } from "./Hectares";
import { Legend } from "./Legend";
import { type Site, shortName } from "./sites";

type Props = {
  site: Site;
  layer?: Layer;
  opacities: Opacities;
  onPick: (layerId: string) => void;
  onSketching: (sketching: boolean) => void;
};

const TABS = { legend: "Legend", hectares: "Hectares" };

export function SitePanel({ site, layer, opacities, onPick, onSketching }: Props) {
  const { open } = useDialog();
  const [tab, setTab] = useState<keyof typeof TABS>("legend");
  const { head, scene, layers } = site;
  const slider = (label: string, entry?: Scene | Layer) =>
    entry && <OpacitySlider label={label} value={opacities.of(entry)} onChange={(to) => opacities.set(entry, to)} />;
  return (
    <>
      <Heading site={site} />
      {!head.tiles && (
        <Notice tone="warning">
          This image has no position yet. {scene?.mine && <Link href={`/place/${scene.id}`}>Place it on the map</Link>}
        </Notice>
      )}
      {scene && <NextSteps scene={scene} />}
      <section className="stack">
        {scene && layer && (
          <div className="with-button">
            <SelectField
              label="Layer"
              value={layer.id}
              options={layers.map(
                (each) => [each.id, facts(shortName(each, scene), !each.mine && `from ${each.owner}`)] as const,
              )}
              onChange={onPick}
            />
            <EntryMenu entry={layer} onDeleted={() => navigate(mapPathOf(scene))} />
          </div>
        )}
        <fieldset className="opacities">
          <legend>Opacity</legend>
          {slider("Classes", layer)}
          {slider("Radar", scene)}
        </fieldset>
      </section>
      {layer && (
        <section className="stack">
          <div className="split">
            <Segmented label="Details of the layer" value={tab} options={optionsOf(TABS)} onChange={setTab} />
            <Button icon={Download} onClick={() => open(<ExportDialog entry={layer} />)}>
              Export
            </Button>
          </div>
          {tab === "legend" ? (
            <Legend key={layer.id} layer={layer} />
          ) : (
            <Hectares layer={layer} onSketching={onSketching} />
          )}
        </section>
      )}
      <Notes notes={[...(layer?.notes ?? []), ...head.notes]} />
    </>
  );
}

function Heading({ site: { head, scene } }: { site: Site }) {
  const map = useMap();
  const { bounds } = head;
  return (
    <header>
      <div className="split">
        <h2>{head.name}</h2>
        <span className="icons">
          {bounds && <IconButton icon={Scan} label="Zoom to it" onClick={() => zoomTo(map, bounds)} />}
          <EntryMenu entry={head} onDeleted={() => navigate("/map")} />
        </span>
      </div>
      <p className="aside">
        {facts(
          day(head.date),
          head.area_code,
          scene?.mission,
          head.radar_band && `${head.radar_band} band`,
          head.pixel_size_m && `${metres(head.pixel_size_m)} pixels`,
        )}
      </p>
      <span className="badges">
        <Sharing entry={head} />
        <Flags entry={head} />
      </span>
    </header>
  );
}

function NextSteps({ scene }: { scene: Scene }) {
  const { open } = useDialog();
  return (
    <div className="next-steps">
      {scene.mine && (
        <Link
          className={`button ${scene.labelled || scene.classified ? "plain" : "primary"}`}
          href={studioPathOf(scene)}
        >
          <Paintbrush /> Label
        </Link>
      )}
      <Button
        icon={GraduationCap}
        disabled={!scene.labelled}
        title={scene.labelled ? undefined : scene.mine ? "Label it first" : "Its labels are not shared, or it has none"}
        onClick={() => open(<TrainDialog scenes={[scene]} />)}
      >
        Train
      </Button>
      <Button icon={Shapes} onClick={() => open(<ClassifyDialog scenes={[scene]} />)}>
        Classify
      </Button>
    </div>
  );
}
