import { X } from "lucide-react";
import type OlMap from "ol/Map";
import type { Layer } from "../../api/schema";
import type { Opacities } from "../../catalogue/useOpacities";
import { useMap } from "../../map/context";
import type { Position } from "../../map/geometry";
import { clipTo, Divider } from "../../map/Swipe";
import { IconButton } from "../../ui/Button";
import { SelectField } from "../../ui/fields";
import { EntryTiles } from "./drawing";
import type { Side } from "./sites";

/** The ids of the two sides, and the divider's share of the width. */
export type Swipe = { left: string; right: string; at: number };

/** At first, the top radar image beside its classes. */
export function startSwipe(sides: Side[], layer?: Layer): Swipe {
  const [left = "", next = ""] = sides.map(({ id }) => id);
  return { left, right: layer && layer.id !== left ? layer.id : next, at: 0.5 };
}

export function sideAt(map: OlMap, swipe: Swipe, sides: Side[], point: Position): Side[] {
  const [[x = 0], [width = 1] = []] = [map.getPixelFromCoordinate(point), map.getSize()];
  return sides.filter(({ id }) => id === (x / width < swipe.at ? swipe.left : swipe.right));
}

type Props = { swipe: Swipe; sides: Side[]; opacities: Opacities; onChange: (swipe: Swipe | null) => void };

export function Comparison({ swipe, sides, opacities, onChange }: Props) {
  const map = useMap();
  const options = sides.map(({ id, label }) => [id, label] as const);
  return (
    <>
      <Divider at={swipe.at} onChange={(at) => onChange({ ...swipe, at })} />
      <div className="floating compare">
        {(["left", "right"] as const).map((hand) => {
          const side = sides.find(({ id }) => id === swipe[hand]);
          return (
            <div key={hand}>
              <SelectField
                label={hand === "left" ? "Left" : "Right"}
                value={side?.id ?? ""}
                options={[["", "Map only"], ...options]}
                onChange={(id) => onChange({ ...swipe, [hand]: id })}
              />
              <EntryTiles entries={side?.entries ?? []} opacities={opacities} prepare={clipTo(map, hand, swipe.at)} />
            </div>
          );
        })}
        <IconButton icon={X} label="Stop comparing" onClick={() => onChange(null)} />
      </div>
    </>
  );
}
