import { CircleAlert, CloudCheck, CloudOff, LoaderCircle } from "lucide-react";
import { useEffect } from "react";
import { count } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Notice } from "../../../ui/Notice";
import { toast } from "../../../ui/Toasts";
import { useBench } from "../bench";

const STATUSES = {
  saved: { Icon: CloudCheck, text: "Saved" },
  saving: { Icon: LoaderCircle, text: "Saving…" },
  retrying: { Icon: CloudOff, text: "Not saved yet" },
  conflict: { Icon: CircleAlert, text: "Not saved" },
  failed: { Icon: CircleAlert, text: "Not saved" },
};

export function SaveState() {
  const { saving, editor } = useBench();
  const { Icon, text } = STATUSES[saving.status];
  useEffect(
    () => () => {
      const { status } = editor.queue.state;
      if (status === "saved" || status === "saving") return;
      toast("Some of your labels are not saved yet. They are kept in the studio until you close this tab.", "error");
    },
    [editor],
  );
  return (
    <span className={`save-state ${saving.status}`} role="status" aria-label="Saving">
      <Icon className={saving.status === "saving" ? "spin" : ""} />
      {text}
    </span>
  );
}

/** Why strokes are not being saved, and what the user can do about it. */
export function SaveTrouble() {
  const { saving, editor } = useBench();
  const changes = count(saving.unsaved.length, "change");
  if (saving.status === "retrying") {
    return (
      <div className="floating trouble">
        <Notice tone="warning">
          The server cannot be reached. Keep this tab open: {changes} will be saved when it can.
        </Notice>
      </div>
    );
  }
  if (!editor.queue.held) return null;
  const conflict = saving.status === "conflict";
  return (
    <div className="floating trouble">
      <Notice tone="warning">
        <strong>
          {conflict ? "These labels were changed elsewhere, perhaps in another tab." : saving.error?.message}
        </strong>
        <p>
          {conflict && "The map now shows the newest. "}You have {changes} that could not be saved.
        </p>
        <div className="actions">
          <Button onClick={() => editor.queue.discard()}>Discard mine</Button>
          <Button look="primary" onClick={() => editor.queue.resume()}>
            {conflict ? "Apply mine on top" : "Try again"}
          </Button>
        </div>
      </Notice>
    </div>
  );
}
