import { Download, ExternalLink, ListChecks, Move, Paintbrush, Pencil, Tags, Trash2 } from "lucide-react";
import { Link } from "wouter";
import type { Scene } from "../api/schema";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { Menu } from "../ui/Menu";
import { ExportDialog } from "./ExportDialog";
import { DeleteEntry, EditLayer, EditModel, EditScene } from "./editing";
import { canMove, type Entry, isLayer, isScene, studioPathOf } from "./entries";
import { InventoryDialog } from "./InventoryDialog";
import { LabelsDialog } from "./LabelsDialog";

/** All that the user may do with a scene, a layer or a model. */
export function EntryMenu({ entry, onDeleted }: { entry: Entry; onDeleted?: () => void }) {
  const { open } = useDialog();
  const editor = () => {
    if (isScene(entry)) return <EditScene scene={entry} />;
    return isLayer(entry) ? <EditLayer layer={entry} /> : <EditModel model={entry} />;
  };
  return (
    <Menu label={`Actions for ${entry.name}`}>
      {entry.mine && (
        <Button icon={Pencil} onClick={() => open(editor())}>
          Edit
        </Button>
      )}
      {isScene(entry) && entry.mine && <SceneActions scene={entry} />}
      {isScene(entry) || isLayer(entry) ? (
        <Button icon={Download} onClick={() => open(<ExportDialog entry={entry} />)}>
          Export
        </Button>
      ) : (
        <>
          <a className="button" href={entry.report} target="_blank" rel="noreferrer">
            <ExternalLink /> Open the report
          </a>
          <a className="button" href={entry.download} download>
            <Download /> Download
          </a>
        </>
      )}
      {entry.mine && (
        <Button look="danger" icon={Trash2} onClick={() => open(<DeleteEntry entry={entry} onDeleted={onDeleted} />)}>
          Delete
        </Button>
      )}
    </Menu>
  );
}

function SceneActions({ scene }: { scene: Scene }) {
  const { open } = useDialog();
  return (
    <>
      {canMove(scene) && (
        <Link className="button" href={`/place/${scene.id}`}>
          <Move /> {scene.tiles ? "Adjust its position" : "Place on the map"}
        </Link>
      )}
      <Link className="button" href={studioPathOf(scene)}>
        <Paintbrush /> Label in the studio
      </Link>
      <Button icon={Tags} onClick={() => open(<LabelsDialog scene={scene} />)}>
        {scene.labelled ? "Replace the labels" : "Upload labels"}
      </Button>
      {scene.tiles && (
        <Button icon={ListChecks} onClick={() => open(<InventoryDialog scene={scene} />)}>
          Label from an inventory
        </Button>
      )}
    </>
  );
}
