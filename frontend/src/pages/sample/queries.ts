import { useQuery } from "@tanstack/react-query";
import { api, at, body } from "../../api/client";
import type { Layer, Sample } from "../../api/schema";
import { follow } from "../../jobs/follow";

export const useSamples = (layer_id: string) =>
  useQuery({
    queryKey: ["stored", "samples", layer_id],
    queryFn: () => body(api.GET("/api/samples", { params: { query: { layer_id } } })),
  });

/** It is fetched only on opening, so that no late reply can take back an answer that is on its way. */
export const useSample = (sample_id: string) =>
  useQuery({
    queryKey: ["sample", sample_id],
    queryFn: () => body(api.GET("/api/samples/{sample_id}", at({ sample_id }))),
    staleTime: Infinity,
    gcTime: 0,
  });

export const useEstimate = (sample: Sample, layer: Layer, zones_id?: string) =>
  useQuery({
    queryKey: ["estimate", sample.id, sample.revision, layer.id, layer.revision, layer.tiles, zones_id],
    queryFn: ({ signal }) =>
      follow(
        api.POST("/api/samples/{sample_id}/estimates", {
          ...at({ sample_id: sample.id }),
          body: { layer_id: layer.id, zones_id },
        }),
        { signal },
      ),
    staleTime: Infinity,
  });

export const canEstimate = ({ answered, unsure, needed }: Sample) => answered - unsure >= needed;
