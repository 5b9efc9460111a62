import { useState } from "react";
import { api, at } from "../api/client";
import { useZoneSets } from "../api/queries";
import type { Scene } from "../api/schema";
import { follow } from "../jobs/follow";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { FormDialog } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { ZonesDialog } from "../zones/dialogs";
import { ZonesField } from "../zones/fields";

/** Labels of one class, from a set of zones. */
export function InventoryDialog({ scene, first = "" }: { scene: Scene; first?: string }) {
  const { open } = useDialog();
  const [chosen, setChosen] = useState(first);
  const zones_id = useZoneSets().data?.find(({ id }) => id === chosen)?.id;
  const present = scene.layers.find(({ kind, mine }) => kind === "labels" && mine);
  const body = { zones_id, revision: present?.revision ?? 0 };
  const save = () => follow(api.PUT("/api/scenes/{scene_id}/labels", { ...at({ scene_id: scene.id }), body }));
  const comeBack = (id: string) => open(<InventoryDialog scene={scene} first={id} />);
  return (
    <FormDialog
      title={`Label ${scene.name} from an inventory`}
      submit="Save the labels"
      action={save}
      disabled={!zones_id}
    >
      <p>
        Ground in the inventory becomes “Present”, and all other ground “Absent”. A model that learns from these gives
        each place a likelihood.{present && " The present labels stay in the history, and can be restored."}
      </p>
      <ZonesField label="Inventory" none="Choose…" value={zones_id} onChange={setChosen} />
      <p>
        <Button look="link" onClick={() => open(<ZonesDialog purpose="inventory" onAdded={comeBack} stays />)}>
          Upload an inventory
        </Button>
      </p>
      <Notice>The inventory should cover all of the scene. Whatever it lacks is learnt as absent.</Notice>
    </FormDialog>
  );
}
