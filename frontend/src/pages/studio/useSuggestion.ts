import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import { api, body } from "../../api/client";
import { useBench } from "./bench";

/** Keeps the request's address within what servers take. */
const MOST_SKIPPED = 200;

/** The segment to ask the user about. There is none while an answer is being saved, or the next is being chosen. */
export function useSuggestion() {
  const { studio, saving, toolbox } = useBench();
  const { skipped, setSkipped } = toolbox;
  const scene_id = studio.scene.id;
  // Not the revision, since adding a class for the segment in question must not replace the question.
  const labelled = studio.classes.flatMap(({ id, pixels }) => (pixels ? [id, pixels] : []));
  const query = useQuery({
    queryKey: ["suggestions", scene_id, labelled],
    queryFn: ({ signal }) => {
      const params = { path: { scene_id }, query: { skip: skipped.slice(-MOST_SKIPPED) } };
      return body(api.GET("/api/scenes/{scene_id}/studio/queue", { params, signal }));
    },
    staleTime: Infinity,
    gcTime: 0,
  });
  const left = query.data?.filter(({ id }) => !skipped.includes(id)) ?? [];
  const spent = Boolean(query.data?.length) && !left.length;
  const ask = useEffectEvent(() => void query.refetch());
  useEffect(() => {
    if (spent) ask();
  }, [spent]);
  const waiting = query.isFetching || saving.unsaved.length > 0;
  const current = waiting ? undefined : left[0];
  return {
    current,
    finished: !waiting && query.data?.length === 0,
    error: query.error,
    retry: query.refetch,
    skip: () => current && setSkipped([...skipped, current.id]),
  };
}
