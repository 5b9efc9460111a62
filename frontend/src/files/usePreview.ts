import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import type { Job, PreviewDraft } from "../api/schema";
import { follow } from "../jobs/follow";

/** What the server makes of the files so far. The last preview stays while the next is made, so the form holds still. */
export function usePreview(draft: PreviewDraft | null) {
  const query = useQuery({
    queryKey: ["preview", draft],
    queryFn: draft ? ({ signal }) => follow(api.POST("/api/previews", { body: draft }), { signal }) : skipToken,
    staleTime: Infinity,
    refetchOnWindowFocus: false,
  });
  const [last, setLast] = useState<Job>();
  if (query.data && query.data !== last) setLast(query.data);
  return {
    preview: last?.preview ?? undefined,
    notes: last?.notes ?? [],
    working: query.isFetching,
    error: query.error,
    retry: query.refetch,
    ready: query.isSuccess && !query.data.preview?.problem,
  };
}

export type Previewing = ReturnType<typeof usePreview>;
