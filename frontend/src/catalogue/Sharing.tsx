import { useMutation } from "@tanstack/react-query";
import { Lock, Users } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { sentence } from "../text/format";
import { Button } from "../ui/Button";
import { Dialog, useDialog } from "../ui/Dialog";
import { Check } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { change, type Entry, isScene, nounOf } from "./entries";

/** Who can see an entry. Its owner can press it to change that. */
export function Sharing({ entry }: { entry: Entry }) {
  const { open } = useDialog();
  if (!entry.mine) return <span className="aside">From {entry.owner}</span>;
  const state = sharingOf(entry);
  const isPrivate = state === "Private";
  return (
    <button
      type="button"
      className={`badge ${isPrivate ? "plain" : "info"}`}
      aria-label={`${state}: change who sees ${entry.name}`}
      onClick={() => open(<ShareDialog entry={entry} />)}
    >
      {isPrivate ? <Lock /> : <Users />}
      {state}
    </button>
  );
}

/** A scene is private only while all of its owner's layers are. */
function sharingOf(entry: Entry): string {
  if (entry.shared) return "Shared";
  const shared = isScene(entry) ? entry.layers.filter(({ mine, shared }) => mine && shared) : [];
  const kinds = [...new Set(shared.map(({ kind }) => kind))].toSorted().toReversed();
  return kinds.length ? sentence(`${kinds.join(" and ")} shared`) : "Private";
}

function ShareDialog({ entry }: { entry: Entry }) {
  const { close } = useDialog();
  const layers = isScene(entry) ? entry.layers.filter(({ mine }) => mine) : [];
  return (
    <Dialog title="Share with the other users">
      <p>
        Everyone in this workspace can see, use and download what you switch on. Only you can change it.
        {layers.length > 0 && " A map can be shared while its scene stays private."}
        {isScene(entry) &&
          entry.kind === "stack" &&
          " A stack shows its copy of all its images, even of those that are private as scenes."}
      </p>
      {[entry, ...layers].map((item) => (
        <ShareSwitch key={item.id} entry={item} />
      ))}
      <div className="actions">
        <Button look="primary" onClick={close}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}

function ShareSwitch({ entry }: { entry: Entry }) {
  const [shared, setShared] = useState(entry.shared);
  const saving = useMutation({
    mutationFn: (to: boolean) => change(entry, { shared: to }),
    scope: { id: entry.id },
    onError: (_, to) => setShared(!to),
    onSettled: refresh,
  });
  return (
    <>
      <Check
        role="switch"
        label={sentence(nounOf(entry))}
        hint={entry.name}
        checked={shared}
        onChange={({ target }) => {
          setShared(target.checked);
          saving.mutate(target.checked);
        }}
      />
      {saving.error && <Notice tone="error">{saving.error.message}</Notice>}
    </>
  );
}
