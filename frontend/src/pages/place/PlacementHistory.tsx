import { useQuery } from "@tanstack/react-query";
import { api, at, body } from "../../api/client";
import type { Scene } from "../../api/schema";
import { Button } from "../../ui/Button";
import { Revisions } from "../../ui/Revisions";
import { Loaded } from "../../ui/states";
import { type Draft, describe, draftOf } from "./adjustment";

export function PlacementHistory({ scene, onUse }: { scene: Scene; onUse: (draft: Draft) => void }) {
  const history = useQuery({
    queryKey: ["stored", "placements", scene.id],
    queryFn: () => body(api.GET("/api/scenes/{scene_id}/placements", at({ scene_id: scene.id }))),
  });
  return (
    <details>
      <summary>History</summary>
      <Loaded query={history}>
        {(revisions) => (
          <Revisions
            revisions={revisions}
            describe={({ placement }) => describe(draftOf(placement), scene.has_georeference)}
            action={({ placement }) => <Button onClick={() => onUse(draftOf(placement))}>Use</Button>}
          />
        )}
      </Loaded>
    </details>
  );
}
