import { useState } from "react";
import { useScene, useScenes } from "../../api/queries";
import type { SamplePoints } from "../../api/schema";
import { boundsQuery } from "../../map/geometry";
import { Tiles } from "../../map/Tiles";
import { day, facts } from "../../text/format";
import { MEANINGS } from "../../text/radar";
import { SelectField } from "../../ui/fields";

const BASE_MAP = "base";

/** Draws one of the images of the sample's ground, at first the map's own scene. No map of classes is on offer. */
export function Imagery({ sample }: { sample: SamplePoints }) {
  const own = useScene(sample.scene_id).data;
  const others = useScenes({ bounds: boundsQuery(sample.bounds), limit: 50, order: "date" }).data?.items ?? [];
  const scenes = [...(own ? [own] : []), ...others.filter(({ id }) => id !== sample.scene_id)];
  const views = scenes.flatMap((scene) =>
    scene.views.map(({ key, title, tiles }) => ({
      key: `${scene.id} ${key}`,
      label: facts(scene.name, scene.views.length > 1 && title, scene.date && day(scene.date)),
      isRadar: scene.kind === "sar",
      bounds: scene.bounds ?? undefined,
      tiles,
    })),
  );
  const [picked, setPicked] = useState<string>();
  const shown = picked === BASE_MAP ? undefined : (views.find(({ key }) => key === picked) ?? views[0]);
  return (
    <section className="stack">
      <SelectField
        label="Image"
        hint="Judge by the sharpest image that you have from near the map's date. Upload one, and it is listed here."
        value={shown?.key ?? BASE_MAP}
        options={[...views.map(({ key, label }) => [key, label] as const), [BASE_MAP, "Only the base map"]]}
        onChange={(key) => {
          setPicked(key);
          // A list that kept the focus would take the next answer's key as a choice.
          (document.activeElement as HTMLElement | null)?.blur();
        }}
      />
      {shown?.isRadar && <p className="aside">{MEANINGS.greys}</p>}
      {shown?.tiles && <Tiles key={shown.key} url={shown.tiles} bounds={shown.bounds} z={1} />}
    </section>
  );
}
