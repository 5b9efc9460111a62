import { GraduationCap, Layers, Satellite, Shapes } from "lucide-react";
import { Link } from "wouter";
import { useAbout, useScenes } from "../../api/queries";
import type { Scene } from "../../api/schema";
import { ClassifyDialog } from "../../catalogue/ClassifyDialog";
import { mapPathOf, studioPathOf } from "../../catalogue/entries";
import { StackDialog } from "../../catalogue/StackDialog";
import { TrainDialog } from "../../catalogue/TrainDialog";
import { count, day, facts, figure, metres } from "../../text/format";
import { contentOf, KINDS } from "../../text/sensors";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { Badge } from "../../ui/marks";
import { Empty } from "../../ui/states";
import { Filters } from "./Filters";
import { Listing } from "./Listing";
import { useSearch } from "./useSearch";
import { useSelection } from "./useSelection";

const COLUMNS = {
  Date: (scene: Scene) => <span className="number">{day(scene.date)}</span>,
  Sensor: (scene: Scene) => (
    <>
      <p>{KINDS[scene.kind]}</p>
      <p className="aside">{contentOf(scene)}</p>
    </>
  ),
  Status: (scene: Scene) => (
    <span className="badges">
      {scene.labelled ? <Badge tone="good">Labelled</Badge> : <Badge>No labels</Badge>}
      {scene.classified && <Badge tone="info">Classified</Badge>}
      {scene.mine && !scene.labelled && scene.kind !== "temperature" && (
        <Link className="aside" href={studioPathOf(scene)} aria-label={`Label ${scene.name}`}>
          Label it
        </Link>
      )}
    </span>
  ),
};

const about = ({ area_code, width, height, pixel_size_m }: Scene) =>
  facts(area_code, `${figure(width)} × ${figure(height)} pixels${pixel_size_m ? ` of ${metres(pixel_size_m)}` : ""}`);

export function ScenesTab() {
  const { open } = useDialog();
  const search = useSearch();
  const page = useScenes(search.query);
  const selection = useSelection(page.data?.items);
  const [chosen, most] = [selection.items.length, useAbout().scenes_at_once];
  const idle = {
    disabled: !chosen || chosen > most,
    title: chosen ? undefined : "Select scenes first",
    look: chosen ? "primary" : "plain",
  } as const;
  const work = { scenes: selection.items, onStarted: selection.clear };
  return (
    <>
      <Filters search={search}>
        <Button {...idle} icon={GraduationCap} onClick={() => open(<TrainDialog {...work} />)}>
          Train
        </Button>
        <Button {...idle} icon={Shapes} onClick={() => open(<ClassifyDialog {...work} />)}>
          Classify
        </Button>
        <Button
          icon={Layers}
          disabled={chosen < 2}
          title={chosen < 2 ? "Select two or more images of one place" : undefined}
          onClick={() => open(<StackDialog {...work} />)}
        >
          Stack
        </Button>
      </Filters>
      <Listing
        label="Scenes"
        page={page}
        search={search}
        selection={selection}
        name={(scene) => <Link href={mapPathOf(scene)}>{scene.name}</Link>}
        about={about}
        columns={COLUMNS}
        empty={
          <Empty icon={Satellite} title="No scenes yet">
            <p>Upload an image to begin, with labels if you have them.</p>
            <Link className="button primary" href="/upload">
              Upload a scene
            </Link>
          </Empty>
        }
      />
      {chosen > 0 && (
        <p className="selected" role="status">
          {count(chosen, "scene")} selected{chosen > most && `, but at most ${most} can be used at once`}
          <Button look="link" onClick={selection.clear}>
            Clear the selection
          </Button>
        </p>
      )}
    </>
  );
}
