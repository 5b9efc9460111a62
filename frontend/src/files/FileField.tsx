import { CircleCheck, File as FileIcon, Paperclip, X } from "lucide-react";
import { useAbout } from "../api/queries";
import { bytes } from "../text/format";
import { IconButton } from "../ui/Button";
import { Failure } from "../ui/states";
import { DropZone } from "./DropZone";
import type { Slot, Transfer } from "./useUploads";

type Props = { label: string; hint?: string; kind: string; slot: Slot; multiple?: boolean };

export function FileField({ label, hint, kind, slot, multiple }: Props) {
  const suffixes = useAbout().suffixes[kind];
  const files = slot.transfers.map(({ file }) => file);
  function remove(transfer: Transfer) {
    transfer.discard();
    slot.choose(files.filter((file) => file !== transfer.file));
  }
  return (
    <div className="field">
      <span className="label">{label}</span>
      {slot.transfers.map((transfer) => (
        <TransferRow key={transfer.key} transfer={transfer} onRemove={() => remove(transfer)} />
      ))}
      {(multiple || !files.length) && (
        <DropZone
          label={label}
          suffixes={suffixes}
          multiple={multiple}
          onFiles={(more) => slot.choose([...files, ...more])}
        >
          <Paperclip />
          <span>
            Drop {multiple ? "files" : "a file"} here, or <span className="as-link">browse</span>
          </span>
        </DropZone>
      )}
      {hint && !files.length && <small>{hint}</small>}
    </div>
  );
}

export function TransferRow({ transfer, onRemove }: { transfer: Transfer; onRemove?: () => void }) {
  const { file, id, error, retrying } = transfer;
  return (
    <>
      <div className="transfer">
        {id ? <CircleCheck className="done" /> : <FileIcon />}
        <div>
          <div className="split">
            <strong>{file.name}</strong>
            <span className="aside">{id ? bytes(file.size) : `${bytes(transfer.bytes)} of ${bytes(file.size)}`}</span>
          </div>
          {!id && !error && <progress value={transfer.bytes} max={file.size} aria-label={`Uploading ${file.name}`} />}
          {!id && !error && retrying && <p className="aside">The connection was lost. Trying again…</p>}
        </div>
        {onRemove && <IconButton icon={X} label={`Remove ${file.name}`} onClick={onRemove} />}
      </div>
      {error && <Failure error={error} retry={transfer.retry} />}
    </>
  );
}
