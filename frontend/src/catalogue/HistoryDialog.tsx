import { useQuery } from "@tanstack/react-query";
import { api, at, body } from "../api/client";
import type { Layer } from "../api/schema";
import { sentence } from "../text/format";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { Revisions } from "../ui/Revisions";
import { Loaded } from "../ui/states";
import { useAction } from "../ui/useAction";

export function HistoryDialog({ layer }: { layer: Layer }) {
  const path = at({ layer_id: layer.id });
  const history = useQuery({
    queryKey: ["stored", "revisions", layer.id],
    queryFn: () => body(api.GET("/api/layers/{layer_id}/revisions", path)),
    gcTime: 0,
  });
  const revision = history.data?.[0]?.revision ?? layer.revision;
  const restore = useAction((earlier: number) =>
    api.POST("/api/layers/{layer_id}/restore", { ...path, body: { revision, earlier } }),
  );
  return (
    <Dialog title={`History of ${layer.name}`}>
      {restore.error && <Notice tone="error">{restore.error.message}</Notice>}
      <Loaded query={history}>
        {(revisions) => (
          <Revisions
            revisions={revisions}
            describe={({ change }) => sentence(change)}
            action={(earlier) => (
              <Button disabled={restore.isPending} onClick={() => restore.mutate(earlier.revision)}>
                Restore
              </Button>
            )}
          />
        )}
      </Loaded>
    </Dialog>
  );
}
