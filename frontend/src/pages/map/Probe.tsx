import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { toLonLat } from "ol/proj";
import { useState } from "react";
import { api, body } from "../../api/client";
import type { BandValue, Layer, Scene } from "../../api/schema";
import { type Drawn, isScene } from "../../catalogue/entries";
import { useMapKeys, usePick } from "../../map/events";
import type { Position } from "../../map/geometry";
import { Pinned } from "../../map/Pinned";
import { facts, figure, percent, position } from "../../text/format";
import { channels, MEANINGS } from "../../text/radar";
import { IconButton } from "../../ui/Button";
import { Swatch } from "../../ui/marks";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { confidenceMeaning } from "./Trust";

type Place = { lon: number; lat: number };

/** Tells what is at the point that the user picks, for as long as it is `drawn`. `pick` gives it from the bottom up. */
export function Probe({ pick, drawn }: { pick: (point: Position) => Drawn[]; drawn: Drawn[] }) {
  const [probe, setProbe] = useState<{ point: Position; entries: Drawn[] }>();
  usePick((point) => setProbe({ point, entries: pick(point) }));
  useMapKeys((event) => event.key === "Escape" && setProbe(undefined));
  const entries = probe?.entries.filter((entry) => drawn.some(({ id }) => id === entry.id)) ?? [];
  if (!probe || !entries.length) return null;
  const [lon = 0, lat = 0] = toLonLat(probe.point);
  return (
    <Pinned at={probe.point} above>
      <section className="probe" aria-label="At this point" aria-live="polite">
        {entries
          .toReversed()
          .map((entry) =>
            isScene(entry) ? (
              <Echo key={entry.id} scene={entry} place={{ lon, lat }} />
            ) : (
              <FoundClass key={entry.id} layer={entry} place={{ lon, lat }} />
            ),
          )}
        <p className="aside">{position(lon, lat)}</p>
        <IconButton icon={X} label="Close" onClick={() => setProbe(undefined)} />
      </section>
    </Pinned>
  );
}

function FoundClass({ layer, place }: { layer: Layer; place: Place }) {
  const params = { path: { layer_id: layer.id }, query: place };
  const query = useQuery({
    queryKey: ["stored", "point", params],
    queryFn: () => body(api.GET("/api/layers/{layer_id}/point", { params })),
  });
  return (
    <Loaded query={query}>
      {({ found, confidence, doubt, likelihood }) => (
        <div>
          <h3>
            {found && <Swatch colour={found.colour} />}{" "}
            {found?.name ?? (layer.kind === "map" ? "No class" : "Unlabelled")}
          </h3>
          {likelihood !== null && (
            <p className="split">
              Likelihood <strong>{percent(likelihood, 0)}</strong>
            </p>
          )}
          {confidence !== null && (
            <>
              <p className="split">
                Confidence <strong>{percent(confidence, 0)}</strong>
              </p>
              <small>{confidenceMeaning(layer)}</small>
            </>
          )}
          {doubt && <Notice tone="warning">{doubt}</Notice>}
        </div>
      )}
    </Loaded>
  );
}

function Echo({ scene, place }: { scene: Scene; place: Place }) {
  const params = { path: { scene_id: scene.id }, query: place };
  const query = useQuery({
    queryKey: ["stored", "point", params],
    queryFn: () => body(api.GET("/api/scenes/{scene_id}/point", { params })),
  });
  return (
    <Loaded query={query}>
      {({ values }) => (
        <div>
          {[...new Set(values.map(({ sensor }) => sensor))].map((sensor) => (
            <Readings
              key={sensor}
              calibrated={scene.calibrated}
              values={values.filter((each) => each.sensor === sensor)}
            />
          ))}
          {!values.length && <p>The image has no value here{scene.kind !== "sar" && ", perhaps for cloud"}.</p>}
        </div>
      )}
    </Loaded>
  );
}

/** The name and the text of a band's value. */
function reading({ db, grey, reflectance, celsius, value }: BandValue): [string, string] {
  if (db !== null) return ["Radar echo", `${figure(db, 1)} dB`];
  if (grey !== null) return ["Brightness", percent(grey, 0)];
  if (celsius !== null) return ["Surface temperature", `${figure(celsius, 1)} °C`];
  return reflectance === null ? ["Values", figure(value ?? 0, 2)] : ["Light reflected", percent(reflectance)];
}

/** Of one sensor. The many bands of an optical image are folded away in a stack. */
function Readings({ values, calibrated }: { values: BandValue[]; calibrated: boolean }) {
  const [first] = values as [BandValue];
  const optical = first.reflectance !== null || first.value !== null;
  const names = first.celsius === null ? channels(values.map(({ band }) => band)) : [];
  const rows = values.map((each, index) => (
    <p key={each.band} className="split">
      {!optical && reading(each)[0]} {names[index]?.replaceAll("_", " ")}
      <strong>{reading(each)[1]}</strong>
    </p>
  ));
  if (!optical) {
    return (
      <>
        {rows}
        {first.db !== null && <small>{calibrated ? MEANINGS.decibels : MEANINGS.uncalibrated}</small>}
      </>
    );
  }
  return (
    <details open={!first.sensor}>
      <summary>{facts(first.sensor, reading(first)[0])}</summary>
      {rows}
    </details>
  );
}
