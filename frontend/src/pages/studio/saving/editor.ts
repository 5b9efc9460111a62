/** Every change that the studio makes to a scene's labels. */
import type Geometry from "ol/geom/Geometry";
import { cache } from "../../../api/cache";
import { api, at, body } from "../../../api/client";
import type { ClassChange, Edit, Import, Job, Merge, NewClass, Studio } from "../../../api/schema";
import { follow } from "../../../jobs/follow";
import { toast } from "../../../ui/Toasts";
import { EditQueue } from "./editQueue";

/** How an edit looks until it is in the tiles. A line has a `radius`, in the map's metres. */
export type Stroke = { geometry: Geometry; colour: string; radius?: number };
type Unrevised<Form> = Omit<Form, "revision">;

export const studioKey = (sceneId: string) => ["stored", "studio", sceneId];

function createEditor(scene_id: string) {
  const [path, queryKey] = [at({ scene_id }), studioKey(scene_id)];
  const shown = () => cache.getQueryData<Studio>(queryKey);
  const read = () => api.GET("/api/scenes/{scene_id}/studio", path);

  async function show(answer: Promise<{ data?: Studio }>): Promise<number> {
    const studio = await body(answer);
    // A reading that began before the change would otherwise put the older state back.
    await cache.cancelQueries({ queryKey });
    cache.setQueryData(queryKey, studio);
    return studio.revision;
  }
  const queue = new EditQueue<Stroke>({ shown: () => shown()?.revision ?? 0, reload: () => show(read()) });
  const change = (send: (revision: number) => Promise<{ data?: Studio }>, stroke?: Stroke) =>
    queue.push((revision) => show(send(revision)), stroke);
  const from = <Form>(revision: number, form: Form) => ({ ...path, body: { revision, ...form } });
  const tell = (error: Error) => toast(error.message, "error");

  return {
    queue,
    edit(edit: Unrevised<Edit>, stroke: Stroke) {
      // The points mean these pixels only where the image lay when they were drawn.
      const form = { ...edit, placement_revision: shown()?.scene.placement_revision };
      const send = (revision: number) => api.POST("/api/scenes/{scene_id}/studio/edits", from(revision, form));
      return change(send, stroke).catch(tell);
    },
    step: (way: "undo" | "redo") =>
      change(async (revision) =>
        // A key that is held down asks for more steps than there are.
        shown()?.[`can_${way}`]
          ? api.POST(`/api/scenes/{scene_id}/studio/${way}`, from(revision, {}))
          : { data: shown() },
      ).catch(tell),
    /** Gives the new class. */
    async addClass(draft: Unrevised<NewClass>) {
      const before = new Set(shown()?.classes.map(({ id }) => id));
      await change((revision) => api.POST("/api/scenes/{scene_id}/studio/classes", from(revision, draft)));
      return shown()?.classes.findLast(({ id }) => !before.has(id));
    },
    changeClass: (layer_id: string, changed: ClassChange) =>
      change((revision) =>
        api
          .PUT("/api/layers/{layer_id}/legend", { ...at({ layer_id }), body: { revision, classes: [changed] } })
          .then(read),
      ),
    merge: (merge: Unrevised<Merge>) =>
      change((revision) => api.POST("/api/scenes/{scene_id}/studio/merges", from(revision, merge))),
    bringIn: (draft: Unrevised<Import>, onChange: (job: Job) => void) =>
      change((revision) =>
        follow(api.POST("/api/scenes/{scene_id}/studio/imports", from(revision, draft)), { onChange }).then(read),
      ),
  };
}

export type Editor = ReturnType<typeof createEditor>;

/** They outlive the page, so that saving goes on while the user looks at another or signs in again. */
const editors = new Map<string, Editor>();

export function editorOf(sceneId: string): Editor {
  if (!editors.has(sceneId)) editors.set(sceneId, createEditor(sceneId));
  return editors.get(sceneId) as Editor;
}

window.addEventListener("beforeunload", (event) => {
  if ([...editors.values()].some(({ queue }) => queue.state.unsaved.length)) event.preventDefault();
});
