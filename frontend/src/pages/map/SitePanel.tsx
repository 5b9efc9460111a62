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
import { KINDS, VIEW_MEANINGS } from "../../text/sensors";
import { Button, IconButton } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { OpacitySlider, optionsOf, Segmented, SelectField } from "../../ui/fields";
import { Notes, Notice } from "../../ui/Notice";
import { Hectares } from "./Hectares";
import { Legend } from "./Legend";
import { RampKey } from "./RampKey";
import { HeatStudies, LikelihoodStudies } from "./Studies";
import { type Site, shortName } from "./sites";
import { confidenceMeaning, TrustSummary } from "./Trust";
import { type Views, viewsOf } from "./useViews";

type Props = {
  site: Site;
  layer?: Layer;
  opacities: Opacities;
  views: Views;
  onPick: (layerId: string) => void;
  onSketching: (sketching: boolean) => void;
};

const TABS = { legend: "Legend", hectares: "Hectares", studies: "Studies" };

export function SitePanel({ site, layer, opacities, views, onPick, onSketching }: Props) {
  const { open } = useDialog();
  const [picked, setTab] = useState<keyof typeof TABS>("studies");
  const tabs = optionsOf(TABS).filter(([key]) => key !== "studies" || (layer?.likelihood && layer.tiles));
  const tab = tabs.some(([key]) => key === picked) ? picked : "legend";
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
      {scene && scene.kind !== "temperature" && <NextSteps scene={scene} />}
      <section className="stack">
        {scene && <SceneViews scene={scene} views={views} />}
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
        {layer && viewsOf(layer).length > 1 && <LayerViews layer={layer} views={views} />}
        {layer?.trust && (
          <TrustSummary
            trust={layer.trust}
            shown={views.of(layer).key === "doubts"}
            onShow={() => views.set(layer, "doubts")}
          />
        )}
        <fieldset className="opacities">
          <legend>Opacity</legend>
          {slider(layer ? views.of(layer).title : "", layer)}
          {slider("Image", scene)}
        </fieldset>
      </section>
      {layer && (
        <section className="stack">
          <div className="split">
            <Segmented label="Details of the layer" value={tab} options={tabs} onChange={setTab} />
            {tabs.length > 2 ? (
              <IconButton icon={Download} label="Export" onClick={() => open(<ExportDialog entry={layer} />)} />
            ) : (
              <Button icon={Download} onClick={() => open(<ExportDialog entry={layer} />)}>
                Export
              </Button>
            )}
          </div>
          {tab === "legend" && <Legend key={layer.id} layer={layer} />}
          {tab === "hectares" && <Hectares layer={layer} onSketching={onSketching} />}
          {tab === "studies" && <LikelihoodStudies key={layer.id} layer={layer} />}
        </section>
      )}
      {scene?.kind === "temperature" && scene.tiles && (
        <section className="stack">
          <HeatStudies scene={scene} />
        </section>
      )}
      {scene?.kind === "stack" && <Sensors scene={scene} />}
      <Notes notes={[...(layer?.notes ?? []), ...head.notes]} />
    </>
  );
}

function SceneViews({ scene, views }: { scene: Scene; views: Views }) {
  const { key, ramp } = views.of(scene);
  const hint = VIEW_MEANINGS[key.split("_").at(-1) ?? ""];
  const options = scene.views.map((view) => [view.key, view.title] as const);
  return (
    <>
      {options.length > 1 && (
        <SelectField
          label="Show as"
          hint={hint}
          value={key}
          options={options}
          onChange={(to) => views.set(scene, to)}
        />
      )}
      {ramp && <RampKey ramp={ramp} />}
      {options.length === 1 && hint && <small>{hint}</small>}
    </>
  );
}

function LayerViews({ layer, views }: { layer: Layer; views: Views }) {
  const { key, ramp } = views.of(layer);
  const options = viewsOf(layer).map((view) => [view.key, view.title] as const);
  const Choice = options.length > 3 ? SelectField : Segmented;
  return (
    <>
      <Choice label="Show the layer as" value={key} options={options} onChange={(to) => views.set(layer, to)} />
      {ramp && <RampKey ramp={ramp} />}
      {key === "confidence" && <small>{confidenceMeaning(layer)} Unfamiliar or hidden ground has none.</small>}
    </>
  );
}

function Sensors({ scene }: { scene: Scene }) {
  return (
    <details>
      <summary>How its images were lined up</summary>
      <ul className="rows">
        {scene.sensors.map(({ name, title, scene_name, pixel_size_m, alignment }) => (
          <li key={name}>
            <div>
              <strong>{facts(title, scene_name, `${metres(pixel_size_m)} pixels`)}</strong>
              <p className="aside">{alignment}</p>
            </div>
          </li>
        ))}
      </ul>
    </details>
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
          scene && scene.kind !== "sar" && KINDS[scene.kind],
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
