import { useState } from "react";
import { Check, SettledField } from "../ui/fields";

export type TypedCorner = { lat: string; lon: string };

const NAMES = ["Top left", "Top right", "Bottom right", "Bottom left"];
const EXAMPLES = ["52.42 N, 5.38 E", "52.42 N, 5.52 E", "52.34 N, 5.52 E", "52.34 N, 5.38 E"];

type Props = {
  initial?: { lat: number | string; lon: number | string }[] | null;
  /** `corners` is null until all are typed. The server reads the degrees, in any usual notation. */
  onChange: (corners: TypedCorner[] | null, begun: boolean) => void;
};

export function CornerFields({ initial, onChange }: Props) {
  const [four, setFour] = useState(initial?.length === 4);
  const [typed, setTyped] = useState(() =>
    NAMES.map((_, index) => {
      const corner = initial?.[initial.length === 4 ? index : index / 2];
      return { lat: String(corner?.lat ?? ""), lon: String(corner?.lon ?? "") };
    }),
  );
  function update(corners: TypedCorner[], all: boolean) {
    setTyped(corners);
    setFour(all);
    const used = corners.filter((_, index) => all || index % 2 === 0);
    const values = used.flatMap(({ lat, lon }) => [lat, lon]);
    onChange(values.every(Boolean) ? used : null, values.some(Boolean));
  }
  return (
    <>
      {typed.map(
        (corner, index) =>
          (four || index % 2 === 0) && (
            <div key={NAMES[index]} className="pair">
              {(["lat", "lon"] as const).map((axis, place) => (
                <SettledField
                  key={axis}
                  label={`${NAMES[index]} ${axis === "lat" ? "latitude" : "longitude"}`}
                  placeholder={`Such as ${EXAMPLES[index]?.split(", ")[place]}`}
                  value={corner[axis]}
                  onSettle={(text) => update(typed.with(index, { ...corner, [axis]: text }), four)}
                />
              ))}
            </div>
          ),
      )}
      <Check
        label="North is not at the top: give all four corners"
        checked={four}
        onChange={(event) => update(typed, event.target.checked)}
      />
    </>
  );
}
