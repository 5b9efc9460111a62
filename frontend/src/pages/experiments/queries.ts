import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { api, at, body } from "../../api/client";
import type { Draft } from "./draft";

export const useExperiments = () =>
  useQuery({ queryKey: ["stored", "experiments"], queryFn: () => body(api.GET("/api/experiments")) });

export const useExperiment = (experiment_id: string) =>
  useQuery({
    queryKey: ["stored", "experiment", experiment_id],
    queryFn: () => body(api.GET("/api/experiments/{experiment_id}", at({ experiment_id }))),
  });

export const usePlan = (draft: Draft) =>
  useQuery({
    queryKey: ["stored", "plan", draft],
    queryFn: draft.scene_ids.length
      ? ({ signal }) => body(api.POST("/api/experiments/plans", { body: draft, signal }))
      : skipToken,
    placeholderData: keepPreviousData,
  });
