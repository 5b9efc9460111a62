import { fromExtent } from "ol/geom/Polygon";
import { toLonLat } from "ol/proj";
import { useEffect, useMemo, useState } from "react";
import { api, body } from "../../api/client";
import type { ChangeDetail } from "../../api/schema";
import { useMap, zoomTo } from "../../map/context";
import { usePick } from "../../map/events";
import { extentOf } from "../../map/geometry";
import { MapCanvas, MapView } from "../../map/MapView";
import { type Shape, Shapes } from "../../map/Shapes";
import { Tiles } from "../../map/Tiles";
import { Segmented } from "../../ui/fields";
import { toast } from "../../ui/Toasts";
import { useDebounced } from "../../ui/useDebounced";
import { ZoneOutlines } from "../map/ZoneOutlines";
import { ColourKey } from "./ColourKey";
import type { Queue } from "./useQueue";

const VIEWS = [
  ["changes", "By kind"],
  ["decisions", "By decision"],
] as const;
const KEYED = 8;

type Props = { change: ChangeDetail; queue: Queue };

export function ChangeMap({ change, queue }: Props) {
  const [view, setView] = useState<"changes" | "decisions">("changes");
  const revision = useDebounced(change.revision, 600);
  const query = view === "changes" ? "" : `?view=decisions&v=${revision}`;
  const kinds = change.kinds.slice(0, KEYED).map(({ what, colour }) => ({ name: what, colour }));
  return (
    <section className="card stack where" aria-label="Where">
      <header className="split">
        <h2>Where</h2>
        <Segmented label="Colours" value={view} options={VIEWS} onChange={setView} />
      </header>
      {change.tiles && change.bounds ? (
        <MapView>
          <MapCanvas label="Map of the change. Click a patch to review it." />
          <Layers change={change} queue={queue} url={change.tiles + query} bounds={change.bounds} />
        </MapView>
      ) : (
        <div className="overlay">
          <img src={change.picture + query} alt="Where the change lies" />
        </div>
      )}
      <ColourKey entries={view === "changes" ? kinds : change.decisions} />
    </section>
  );
}

function Layers({ change, queue, url, bounds }: Props & { url: string; bounds: number[] }) {
  const map = useMap();
  useEffect(() => zoomTo(map, bounds, 0.03), [map, bounds]);
  usePick(async (point) => {
    const [lon = 0, lat = 0] = toLonLat(point);
    const params = { path: { change_id: change.id }, query: { lon, lat } };
    const patch = await body(api.GET("/api/changes/{change_id}/point", { params })).catch((error) =>
      toast(error.message, "error"),
    );
    if (!patch) return;
    if (queue.items.some(({ number }) => number === patch.number)) queue.open(patch);
    else queue.show({ start: patch.number });
    document.querySelector(".review")?.scrollIntoView({ block: "nearest" });
  });
  const around = queue.current?.bounds;
  const shapes = useMemo(
    (): Shape[] => (around ? [{ geometry: fromExtent(extentOf(around)), look: "chosen" }] : []),
    [around],
  );
  return (
    <>
      {change.backdrop && <Tiles url={change.backdrop} z={1} opacity={0.75} />}
      <Tiles url={url} bounds={bounds} z={2} />
      <ZoneOutlines zonesId={change.zones_id ?? undefined} look="zone" />
      <Shapes shapes={shapes} z={3} />
    </>
  );
}
