import { useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { api, at, body } from "../../api/client";
import { Refusal } from "../../api/refusal";
import { isActive } from "../../jobs/follow";
import { studioKey } from "./saving/editor";

/** Opens a scene's studio, and keeps it up to date. `reopen` starts the search for segments again. */
export function useStudio(scene_id: string) {
  const opened = useRef(false);
  const query = useQuery({
    queryKey: studioKey(scene_id),
    async queryFn() {
      const ask = opened.current ? api.GET : api.POST;
      const studio = await body(ask("/api/scenes/{scene_id}/studio", at({ scene_id })));
      opened.current = true;
      return studio;
    },
    refetchInterval: ({ state }) => (state.data?.segmenting && isActive(state.data.segmenting) ? 700 : false),
  });
  function reopen() {
    opened.current = false;
    void query.refetch();
  }
  // What an earlier visit left in the cache may be of an older revision, or of another place.
  const current = query.isFetchedAfterMount && !(query.error instanceof Refusal && query.error.status === 404);
  return { studio: current ? query.data : undefined, error: query.error, reopen };
}
