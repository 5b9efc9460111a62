import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { cache, refresh } from "../../api/cache";
import { api, at, body } from "../../api/client";
import type { ChangeDetail, ChangedPatch } from "../../api/schema";
import { toast } from "../../ui/Toasts";
import { changeKey } from "./queries";
import { FLAGS_KEY } from "./useFlagged";

export type Decision = ChangedPatch["decision"];
export type Queue = ReturnType<typeof useQueue>;
type Filter = { decision?: Decision; what?: string; start?: number };
type Move = { patch: ChangedPatch; decision: Decision };

const PAGE = 60;
const AHEAD = 20;

/** The patches in turn. A decided one keeps its place in the list, and a decision shows before it has been saved. */
export function useQueue(change_id: string) {
  const [filter, setFilter] = useState<Filter>({ decision: "waiting" });
  const [cursor, setCursor] = useState<ChangedPatch | "end">();
  const [made, setMade] = useState<Record<number, Decision>>({});
  const [history, setHistory] = useState<Move[]>([]);
  const pages = useInfiniteQuery({
    queryKey: ["patches", change_id, filter],
    queryFn: ({ pageParam: start }) =>
      body(
        api.GET("/api/changes/{change_id}/patches", {
          params: { path: { change_id }, query: { ...filter, start, limit: PAGE } },
        }),
      ),
    initialPageParam: filter.start ?? 1,
    getNextPageParam: ({ items }) => (items.length < PAGE ? undefined : (items.at(-1)?.number ?? 0) + 1),
    staleTime: Infinity,
    gcTime: 0,
  });
  const latest = (patch: ChangedPatch) => ({ ...patch, decision: made[patch.number] ?? patch.decision });
  const items = pages.data?.pages.flatMap((page) => page.items).map(latest) ?? [];
  const current = cursor === "end" ? undefined : cursor ? latest(cursor) : items[0];
  const later = current ? items.filter(({ number }) => number > current.number) : [];
  const previous = items.findLast(({ number }) => number < (current?.number ?? Infinity));

  const runningOut = later.length < AHEAD && pages.hasNextPage && !pages.isFetching && !pages.error;
  useEffect(() => {
    if (runningOut && current) void pages.fetchNextPage();
  });

  const saving = useMutation({
    scope: { id: change_id },
    mutationFn: ({ patch: { number, decision: was }, decision }: Move) =>
      body(
        api.PUT("/api/changes/{change_id}/patches/{number}", { ...at({ change_id, number }), body: { decision, was } }),
      ),
    onSuccess(saved) {
      cache.setQueryData<ChangeDetail>(changeKey(change_id), (change) => change && { ...change, ...saved });
      void cache.invalidateQueries({ queryKey: FLAGS_KEY });
    },
    onError(error, { patch }) {
      toast(`Your decision on patch ${patch.number} was not saved. ${error.message}`, "error");
      setMade(({ [patch.number]: _, ...rest }) => rest);
      setHistory((moves) => moves.filter((move) => move.patch.number !== patch.number));
      show({ start: patch.number });
      void cache.resetQueries({ queryKey: ["patches", change_id] });
      void refresh();
    },
  });

  function send(move: Move) {
    setMade((rest) => ({ ...rest, [move.patch.number]: move.decision }));
    saving.mutate(move);
  }
  function show(wanted: Filter) {
    setFilter(wanted);
    setCursor(undefined);
  }
  function decide(decision: Decision) {
    if (!current) return;
    if (current.decision !== decision) {
      send({ patch: current, decision });
      setHistory([...history, { patch: current, decision }]);
    }
    const unseen = (patch: ChangedPatch) =>
      patch.decision === (filter.decision ?? "waiting") && patch.number !== current.number;
    setCursor(later.find(unseen) ?? items.find(unseen) ?? "end");
  }
  function undo() {
    const last = history.at(-1);
    if (!last) return;
    send({ patch: latest(last.patch), decision: last.patch.decision });
    setHistory(history.slice(0, -1));
    setCursor(last.patch);
  }
  function restart() {
    show({ decision: "waiting" });
    void cache.resetQueries({ queryKey: ["patches", change_id] });
  }
  const canUndo = history.length > 0;
  return {
    pages,
    items,
    current,
    next: later[0],
    previous,
    filter,
    show,
    open: setCursor,
    decide,
    undo,
    canUndo,
    restart,
  };
}
