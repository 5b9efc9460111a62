import { useIsMutating, useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { cache } from "../../api/cache";
import { api, at, body } from "../../api/client";
import { isPassing } from "../../api/refusal";
import type { PointAnswer, SamplePoints } from "../../api/schema";
import { toast } from "../../ui/Toasts";
import { nextOpen, type Verdict } from "./steps";

/** The point in view, and answers that show at once and are saved in order. `index` is undefined when all are done. */
export function useAnswers(sample: SamplePoints) {
  const [queryKey, mutationKey] = [
    ["sample", sample.id],
    ["answer", sample.id],
  ];
  const answers = sample.points.map(({ answer }) => answer);
  const [index, setIndex] = useState(() => nextOpen(answers, -1));
  // Keys can come faster than the page is drawn again.
  const latest = () => (cache.getQueryData<SamplePoints>(queryKey) ?? sample).points.map(({ answer }) => answer);
  const change = (edit: (old: SamplePoints) => Partial<SamplePoints>) =>
    cache.setQueryData<SamplePoints>(queryKey, (old) => old && { ...old, ...edit(old) });
  const show = (point: number, answer: Verdict) =>
    change(({ points }) => ({ points: points.map((each, at) => (at === point ? { ...each, answer } : each)) }));

  const saving = useMutation({
    mutationKey,
    scope: { id: sample.id },
    mutationFn: (form: PointAnswer) =>
      body(api.PUT("/api/samples/{sample_id}/answers", { ...at({ sample_id: sample.id }), body: form })),
    retry: (_, error) => isPassing(error),
    retryDelay: 1500,
    onSuccess: (state) => change(() => state),
    onError: async (error, { point, was = null }) => {
      toast(error.message, "error");
      show(point, was);
      setIndex(point);
      await cache.refetchQueries({ queryKey });
    },
    onSettled: () => cache.invalidateQueries({ queryKey: ["stored", "samples"] }),
  });
  const waiting = useIsMutating({ mutationKey });
  useEffect(() => {
    if (!waiting) return;
    const hold = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", hold);
    return () => window.removeEventListener("beforeunload", hold);
  }, [waiting]);

  return {
    index,
    answers,
    waiting,
    answer(verdict: Verdict) {
      if (index === undefined) return;
      saving.mutate({ point: index, answer: verdict, was: latest()[index] });
      show(index, verdict);
      if (verdict !== null) setIndex(nextOpen(latest(), index));
    },
    back: () => setIndex(Math.max((index ?? answers.length) - 1, 0)),
    next: () => index !== undefined && setIndex(index + 1 < answers.length ? index + 1 : nextOpen(latest(), index)),
    go: setIndex,
    async reopen() {
      await cache.refetchQueries({ queryKey });
      setIndex(nextOpen(latest(), -1));
    },
    addClass: (added: SamplePoints["classes"][number]) => change(({ classes }) => ({ classes: [...classes, added] })),
  };
}

export type Answering = ReturnType<typeof useAnswers>;
