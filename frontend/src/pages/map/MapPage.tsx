import { ArrowLeft, Columns2 } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { isLayer, mapPathOf } from "../../catalogue/entries";
import { useOpacities } from "../../catalogue/useOpacities";
import { useMap } from "../../map/context";
import { useViewBounds } from "../../map/events";
import { covers, type Position } from "../../map/geometry";
import { MapCanvas, MapView } from "../../map/MapView";
import { Button } from "../../ui/Button";
import { optionsOf, Segmented } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { Loading } from "../../ui/states";
import { Comparison, type Swipe, sideAt, startSwipe } from "./Comparison";
import { EntryTiles, Footprints } from "./drawing";
import { Key } from "./Legend";
import { Probe } from "./Probe";
import { SiteList } from "./SiteList";
import { SitePanel } from "./SitePanel";
import { DRAWN, entriesOf, inTime, type MapStyle, shownLayer, sidesOf, stack, type Time } from "./sites";
import { TimeControl } from "./TimeControl";
import { UnplacedPicture } from "./UnplacedPicture";
import { useFraming } from "./useFraming";
import { useChosenSite, useSites } from "./useSites";
import { useViews } from "./useViews";

const STYLES: Record<MapStyle, string> = { map: "Map only", image: "Image", classes: "Image and classes" };

export default function MapPage() {
  return (
    <MapView>
      <Explorer />
    </MapView>
  );
}

function Explorer() {
  const map = useMap();
  const [style, setStyle] = useState<MapStyle>("classes");
  const [time, setTime] = useState<Time>({ until: null, undated: false });
  const [swipe, setSwipe] = useState<Swipe | null>(null);
  const [picked, setPicked] = useState<Record<string, string>>({});
  const [sketching, setSketching] = useState(false);
  const opacities = useOpacities();
  const views = useViews();
  const chosen = useChosenSite();
  const { site } = chosen;
  const bounds = useViewBounds(useFraming(chosen));
  const found = useSites({ bounds, ...time }, Boolean(bounds));
  const sites = useMemo(() => stack(found.sites, site, time), [found.sites, site, time]);

  const pickedFor = (id: string) => picked[id] ?? chosen.layerId;
  const layer = site && shownLayer(site, pickedFor(site.head.id));
  // Another scene would show through its clouds and its faded ramp, in colours that its key does not explain.
  const plain = !layer || (!layer.likelihood && views.of(layer).key === "classes");
  const alone = sites[0] === site && (!plain || (site?.scene && site.scene.kind !== "sar"));
  const drawn = sites
    .slice(0, alone ? 1 : DRAWN)
    .map((each) => ({ site: each, entries: views.drawn(entriesOf(each, style, pickedFor(each.head.id))) }));
  const topLayer = drawn[0]?.entries.find(isLayer);
  const sides = sidesOf(sites.slice(0, 30)).map((side) => ({ ...side, entries: views.drawn(side.entries) }));
  const unplaced = site && !site.head.tiles;

  /** Chooses the site at a point, and gives what is drawn there. */
  function pick(point: Position) {
    const shown = swipe ? sideAt(map, swipe, sides, point) : drawn;
    const top = shown.find((each) => covers(each.site.head.footprint, point));
    const outlined = map.getFeaturesAtPixel(map.getPixelFromCoordinate(point)).map((feature) => feature.get("id"));
    const hit = top?.site ?? sites.find(({ head }) => outlined.includes(head.id));
    if (hit && !swipe && hit !== site) navigate(mapPathOf(hit.head));
    return top?.entries ?? [];
  }

  return (
    <div className="workbench">
      <h1 className="unseen">Map</h1>
      <aside className="panel" aria-label="Scenes and layers">
        <div className="stack" hidden={chosen.named}>
          <SiteList found={{ ...found, sites }} time={time} />
        </div>
        {chosen.named && (
          <Link className="back" href="/map">
            <ArrowLeft /> All scenes
          </Link>
        )}
        {chosen.error && <Notice tone="error">{chosen.error.message}</Notice>}
        {chosen.named && !site && !chosen.error && <Loading />}
        {site && !inTime(site, time) && <Notice tone="warning">The date that you have set hides this scene.</Notice>}
        {site && (
          <SitePanel
            key={site.head.id}
            site={site}
            layer={layer}
            opacities={opacities}
            views={views}
            onSketching={setSketching}
            onPick={(id) => {
              setPicked({ ...picked, [site.head.id]: id });
              setStyle("classes");
            }}
          />
        )}
        {!chosen.named && !swipe && topLayer && <Key layer={topLayer} ramp={views.of(topLayer).ramp} />}
      </aside>
      <MapCanvas label="Map. Arrow keys move it, plus and minus zoom, and Enter reads the point at its centre.">
        {unplaced && <UnplacedPicture entries={views.drawn(entriesOf(site, style, layer?.id))} opacities={opacities} />}
        <div className="map-tools">
          {!swipe && (
            <div className="floating">
              <Segmented label="Style" value={style} options={optionsOf(STYLES)} onChange={setStyle} />
            </div>
          )}
          {!swipe && !unplaced && sides.length > 1 && (
            <div className="floating">
              <Button icon={Columns2} onClick={() => setSwipe(startSwipe(sides, layer))}>
                Compare
              </Button>
            </div>
          )}
        </div>
        {swipe ? (
          <Comparison swipe={swipe} sides={sides} opacities={opacities} onChange={setSwipe} />
        ) : (
          <EntryTiles entries={drawn.toReversed().flatMap(({ entries }) => entries)} opacities={opacities} />
        )}
        <Footprints sites={sites} chosen={site} />
        {!sketching && !unplaced && (
          <Probe pick={pick} drawn={(swipe ? sides : drawn).flatMap(({ entries }) => entries)} />
        )}
        {!unplaced && <TimeControl time={time} onChange={setTime} />}
      </MapCanvas>
    </div>
  );
}
