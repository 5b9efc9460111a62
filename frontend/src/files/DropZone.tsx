import { type ReactNode, useState } from "react";

type Props = {
  label: string;
  suffixes: string[] | undefined;
  multiple?: boolean;
  large?: boolean;
  onFiles: (files: File[]) => void;
  children: ReactNode;
};

export function DropZone({ label, suffixes, multiple, large, onFiles, children }: Props) {
  const [over, setOver] = useState(false);
  const take = (files: FileList | null) => files?.length && onFiles([...files].slice(0, multiple ? undefined : 1));
  return (
    <label
      className={`drop ${large ? "large" : ""} ${over ? "over" : ""}`}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        take(event.dataTransfer.files);
      }}
    >
      <input
        type="file"
        className="unseen"
        aria-label={label}
        accept={suffixes?.join(",")}
        multiple={multiple}
        onChange={(event) => {
          take(event.target.files);
          event.target.value = "";
        }}
      />
      {children}
    </label>
  );
}
