import { useSyncExternalStore } from "react";
import { Link, useParams } from "wouter";
import type { Studio } from "../../api/schema";
import { MapView } from "../../map/MapView";
import { Failure, Loading } from "../../ui/states";
import { BenchContext } from "./bench";
import { Canvas } from "./Canvas";
import { SidePanel } from "./panels/SidePanel";
import { editorOf } from "./saving/editor";
import { useToolbox } from "./tools/useToolbox";
import { useDisplay } from "./useDisplay";
import { useStudio } from "./useStudio";

export default function StudioPage() {
  const { id = "" } = useParams();
  return <Opening key={id} sceneId={id} />;
}

function Opening({ sceneId }: { sceneId: string }) {
  const { studio, error, reopen } = useStudio(sceneId);
  if (studio) return <Workbench studio={studio} reopen={reopen} />;
  if (!error) return <Loading label="Opening the studio" />;
  return (
    <div className="page slim">
      <Failure error={error} retry={reopen} />
      <Link href="/data/scenes">Choose one of your scenes</Link>
    </div>
  );
}

function Workbench({ studio, reopen }: { studio: Studio; reopen: () => void }) {
  const editor = editorOf(studio.scene.id);
  const saving = useSyncExternalStore(editor.queue.subscribe, () => editor.queue.state);
  const toolbox = useToolbox(studio);
  const display = useDisplay(studio);
  return (
    <BenchContext value={{ studio, editor, saving, toolbox, display }}>
      <MapView>
        <div className="workbench studio">
          <SidePanel reopen={reopen} />
          <Canvas />
        </div>
      </MapView>
    </BenchContext>
  );
}
