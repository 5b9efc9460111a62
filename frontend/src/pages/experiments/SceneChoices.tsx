import { useState } from "react";
import { Link } from "wouter";
import { useScenes } from "../../api/queries";
import type { Scene } from "../../api/schema";
import { count, day, facts, metres } from "../../text/format";
import { Button } from "../../ui/Button";
import { Check, TextField } from "../../ui/fields";
import { Loaded } from "../../ui/states";
import { useDebounced } from "../../ui/useDebounced";
import type { Draft } from "./draft";
import { Ticks } from "./Ticks";

const LISTED = 200;
const FEW = 8;
const isLabelled = (scene: Scene) => scene.labelled;

export function SceneChoices({ draft, change }: { draft: Draft; change: (changes: Partial<Draft>) => void }) {
  const [text, setText] = useState("");
  const scenes = useScenes({ limit: LISTED, text: useDebounced(text, 200) });
  const chosen = draft.scene_ids;
  // Sensors are those that all the scenes have, and the ids in a legend are the first scene's.
  const choose = (scene_ids: string[]) =>
    change({ scene_ids, sensors: [[]], legends: scene_ids[0] === chosen[0] ? draft.legends : [{}] });
  return (
    <fieldset className="card choices">
      <legend>Scenes</legend>
      {(text || (scenes.data?.total ?? 0) > FEW) && (
        <TextField label="Find a scene" type="search" value={text} onChange={({ target }) => setText(target.value)} />
      )}
      <Loaded query={scenes}>
        {({ items, total }) => (
          <div className="choices scrolling">
            <Ticks
              options={items.filter(isLabelled).map(({ id, name, date, pixel_size_m }) => ({
                value: id,
                label: name,
                help: facts(date && day(date), pixel_size_m && metres(pixel_size_m)),
              }))}
              chosen={chosen}
              onChange={choose}
            />
            {!items.some(isLabelled) && (
              <p className="aside">
                No scene with labels was found. Label one from the <Link href="/data/scenes">Data page</Link>.
              </p>
            )}
            {total > LISTED && <small>These are among the newest {LISTED}. Search for any other.</small>}
          </div>
        )}
      </Loaded>
      {chosen.length > 0 && (
        <Button look="link" onClick={() => choose([])}>
          Clear {count(chosen.length, "chosen scene")}
        </Button>
      )}
      {chosen.length > 1 && (
        <>
          <Check
            label="Train on them together"
            hint="Otherwise each runs by itself, and scenes of one place are ranked against each other."
            checked={draft.pool}
            onChange={({ target }) => change({ pool: target.checked })}
          />
          <Check
            label="Go ahead anyway if the scenes are unlike one another"
            checked={draft.force}
            onChange={({ target }) => change({ force: target.checked })}
          />
        </>
      )}
    </fieldset>
  );
}
