import { useQuery } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Scene, Sensor, Shift } from "../api/schema";
import { follow } from "../jobs/follow";
import { day, facts, metres } from "../text/format";
import { KINDS } from "../text/sensors";
import { IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Form";
import { Check, SettledField, TextField } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { Failure, Loading } from "../ui/states";
import { ZonesField } from "../zones/fields";
import { Thumbnail } from "./Thumbnail";

/** Radar comes first if its pixels are about as fine as any. */
const fineness = ({ kind, pixel_size_m }: Scene) => (pixel_size_m ?? Infinity) * (kind === "sar" ? 0.8 : 1);

export function StackDialog({ scenes, onStarted }: { scenes: Scene[]; onStarted?: () => void }) {
  const [order, setOrder] = useState(() => scenes.toSorted((a, b) => fineness(a) - fineness(b)));
  const [shifts, setShifts] = useState<Record<string, Shift | null>>({});
  const [zonesId, setZonesId] = useState("");
  const draft = { members: order.map(({ id }) => ({ scene_id: id, shift: shifts[id] })), zones_id: zonesId || null };
  const seen = useQuery({
    queryKey: ["alignment", draft],
    queryFn: async ({ signal }) => (await follow(api.POST("/api/stacks/previews", { body: draft }), { signal })).stack,
    staleTime: Infinity,
    gcTime: 0,
  });

  async function stack(typed: (name: string) => string) {
    await api.POST("/api/stacks", { body: { ...draft, name: typed("name").trim() || null } });
    onStarted?.();
  }
  function raise(index: number) {
    setOrder(order.toSpliced(index - 1, 2, ...order.slice(index - 1, index + 1).toReversed()));
    // A shift is from the first image.
    if (index === 1) setShifts({});
  }

  return (
    <FormDialog
      wide
      title="Stack the scenes"
      submit="Make the stack"
      action={stack}
      disabled={!seen.data?.sensors.length}
    >
      <p>
        A stack joins images of one place, so that a model can look at them together. The first gives the pixels of its
        maps, and the others are moved to match it. The stack keeps its own copy of them.
      </p>
      <ol className="rows members" aria-label="Images in the stack">
        {order.map((scene, index) => (
          <li key={scene.id}>
            <Thumbnail entry={scene} />
            <div>
              <strong>{scene.name}</strong>
              <p className="aside">
                {facts(
                  KINDS[scene.kind],
                  day(scene.date),
                  scene.pixel_size_m && `${metres(scene.pixel_size_m)} pixels`,
                )}
              </p>
              <p role="status">{seen.data?.sensors[index]?.alignment}</p>
              {index > 0 && (
                <ShiftFields
                  scene={scene}
                  sensor={seen.data?.sensors[index]}
                  shift={shifts[scene.id] ?? null}
                  onChange={(shift) => setShifts({ ...shifts, [scene.id]: shift })}
                />
              )}
            </div>
            {index > 0 && <IconButton icon={ArrowUp} label={`Move ${scene.name} up`} onClick={() => raise(index)} />}
          </li>
        ))}
      </ol>
      {seen.isFetching && <Loading label="Lining them up" />}
      {seen.error && <Failure error={seen.error} retry={seen.refetch} />}
      {seen.data?.problem && <Notice tone="error">{seen.data.problem}</Notice>}
      <div className="columns">
        <TextField label="Name of the stack (optional)" name="name" />
        <ZonesField label="Area to keep" none="All that they share" value={zonesId} onChange={setZonesId} />
      </div>
    </FormDialog>
  );
}

type Shifting = { scene: Scene; sensor?: Sensor; shift: Shift | null; onChange: (shift: Shift | null) => void };
const DIRECTIONS = [
  ["east_m", "Metres east", "Below 0 is west."],
  ["north_m", "Metres north", "Below 0 is south."],
] as const;

function ShiftFields({ scene, sensor, shift, onChange }: Shifting) {
  return (
    <>
      <Check
        label="Set the shift myself"
        aria-label={`Set the shift of ${scene.name} myself`}
        checked={Boolean(shift)}
        onChange={({ target }) =>
          onChange(target.checked ? { east_m: sensor?.east_m ?? 0, north_m: sensor?.north_m ?? 0 } : null)
        }
      />
      {shift && (
        <div className="pair">
          {DIRECTIONS.map(([key, label, hint]) => (
            <SettledField
              key={key}
              label={label}
              hint={hint}
              type="number"
              step="any"
              required
              value={String(shift[key])}
              onSettle={(text) => text && onChange({ ...shift, [key]: Number(text) })}
            />
          ))}
        </div>
      )}
    </>
  );
}
