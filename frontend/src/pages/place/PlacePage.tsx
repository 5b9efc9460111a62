import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { api, at, body } from "../../api/client";
import { useScene } from "../../api/queries";
import { isConflict } from "../../api/refusal";
import type { Scene } from "../../api/schema";
import { CornerFields } from "../../catalogue/CornerFields";
import { mapPathOf, pictureOf } from "../../catalogue/entries";
import { useOpacities } from "../../catalogue/useOpacities";
import { MapCanvas, MapView } from "../../map/MapView";
import { Button } from "../../ui/Button";
import { Form } from "../../ui/Form";
import { OpacitySlider } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { Failure, Loading } from "../../ui/states";
import { toast } from "../../ui/Toasts";
import { useDebounced } from "../../ui/useDebounced";
import { AdjustmentFields } from "./AdjustmentFields";
import { type Draft, draftOf, UNMOVED } from "./adjustment";
import { MovableImage } from "./MovableImage";
import { PlacementHistory } from "./PlacementHistory";

export default function PlacePage() {
  const { data: scene, error, refetch } = useScene(useParams().id);
  if (scene?.mine) return <Placing key={scene.id} scene={scene} />;
  return (
    <div className="page slim">
      {scene && <Notice tone="warning">Only its owner can move this scene.</Notice>}
      {error ? <Failure error={error} retry={refetch} /> : !scene && <Loading />}
    </div>
  );
}

/** The server's outline for a draft, once the draft rests. The last one stays meanwhile, with the draft it is for. */
function useOutline(scene: Scene, draft: Draft) {
  const rested = useDebounced(draft, 300);
  return useQuery({
    queryKey: ["outline", scene.id, rested],
    queryFn: async ({ signal }) => ({
      draft: rested,
      ...(await body(
        api.POST("/api/scenes/{scene_id}/outline", { ...at({ scene_id: scene.id }), body: rested, signal }),
      )),
    }),
    enabled: scene.has_georeference || Boolean(rested.corners),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
}

function Placing({ scene }: { scene: Scene }) {
  const [revision, setRevision] = useState(scene.placement_revision);
  const [draft, setDraft] = useState(draftOf(scene.placement));
  const [restorations, setRestorations] = useState(0);
  const opacities = useOpacities();
  const outline = useOutline(scene, draft);
  const path = at({ scene_id: scene.id });
  const placed = scene.has_georeference || Boolean(draft.corners);

  async function save() {
    try {
      await api.PUT("/api/scenes/{scene_id}/placement", { ...path, body: { revision, placement: draft } });
    } catch (error) {
      if (!isConflict(error)) throw error;
      setRevision((await body(api.GET("/api/scenes/{scene_id}", path))).placement_revision);
      throw new Error(
        "It was moved elsewhere meanwhile. Save again to keep your position; the other stays in the history.",
      );
    }
    toast("The position is saved.");
  }
  function restore(earlier: Draft) {
    setDraft(earlier);
    setRestorations(restorations + 1);
  }
  const leave = () => navigate(mapPathOf(scene));
  return (
    <MapView>
      <div className="workbench">
        <aside className="panel" aria-label="Position">
          <Link className="back" href={mapPathOf(scene)}>
            <ArrowLeft /> Back to the map
          </Link>
          <h1>Place {scene.name}</h1>
          <Form submit="Save the position" action={save} onDone={leave} onCancel={leave} disabled={!placed}>
            <details open={!scene.tiles}>
              <summary>Corners</summary>
              <div className="stack">
                <p className="aside">In degrees, as your supplier or a web map gives them. Rough ones will do.</p>
                <CornerFields
                  key={restorations}
                  initial={draft.corners}
                  onChange={(corners, begun) => (corners || !begun) && setDraft({ corners, ...UNMOVED })}
                />
              </div>
            </details>
            {outline.error && <Notice tone="error">{outline.error.message}</Notice>}
            {placed && (
              <>
                <p>
                  Drag the image until it fits. Its handles turn and scale it. The arrow keys nudge it, and further with
                  Shift.
                </p>
                <AdjustmentFields draft={draft} onChange={setDraft} />
                <Button look="link" onClick={() => setDraft({ ...draft, ...UNMOVED })}>
                  Undo all adjustments
                </Button>
                <OpacitySlider
                  label="Opacity"
                  value={opacities.of(scene)}
                  onChange={(to) => opacities.set(scene, to)}
                />
                <p className="aside">
                  Maps and pixel labels move with the image. Labels that have their own coordinates stay on the ground.
                </p>
              </>
            )}
          </Form>
          <PlacementHistory scene={scene} onUse={restore} />
        </aside>
        <MapCanvas label="Map. Arrow keys nudge the image, and plus and minus zoom.">
          {placed && outline.data && (
            <MovableImage outline={outline.data} draft={draft} opacity={opacities.of(scene)} onChange={setDraft} />
          )}
          {!placed && (
            <div className="unplaced">
              <img src={pictureOf(scene, 2048)} alt={scene.name} />
            </div>
          )}
        </MapCanvas>
      </div>
    </MapView>
  );
}
