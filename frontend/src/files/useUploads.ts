import { useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { api, at, body } from "../api/client";
import { type Receiver, type Sent, send } from "./send";

/** A file on its way. It has an `id` once all of it has arrived. */
export type Transfer = Sent & {
  file: File;
  key: number;
  id?: string;
  error: Error | null;
  retry(): void;
  discard(): void;
};

const keys = new WeakMap<File, number>();
let lastKey = 0;

/** The same file chosen again gets a new key, as its earlier upload may have been used up. */
export function keyOf(file: File): number {
  if (!keys.has(file)) keys.set(file, ++lastKey);
  return keys.get(file) as number;
}

function receiver(upload_id: string, signal: AbortSignal): Receiver {
  return {
    async held() {
      const { response } = await api.HEAD("/api/uploads/{upload_id}", { ...at({ upload_id }), signal });
      return Number(response.headers.get("Upload-Offset"));
    },
    async append(offset, chunk) {
      const call = api.PATCH("/api/uploads/{upload_id}", {
        params: { path: { upload_id }, header: { "upload-offset": offset } },
        headers: { "Content-Type": "application/offset+octet-stream" },
        body: "",
        bodySerializer: () => chunk,
        signal,
      });
      return (await body(call)).offset;
    },
  };
}

/** Uploads the files for as long as they are listed, each from where an earlier try stopped. */
export function useUploads(files: File[]): Transfer[] {
  const [progress, setProgress] = useState<Record<number, Sent & { begun: string }>>({});
  const results = useQueries({
    queries: files.map((file) => ({
      queryKey: ["upload", keyOf(file)],
      staleTime: Infinity,
      gcTime: 0,
      refetchOnWindowFocus: false,
      async queryFn({ signal }: { signal: AbortSignal }) {
        const draft = { name: file.name, size: file.size, modified: String(file.lastModified) };
        const { id, offset } = await body(api.POST("/api/uploads", { body: draft, signal }));
        const tell = (sent: Sent) => setProgress((all) => ({ ...all, [keyOf(file)]: { ...sent, begun: id } }));
        await send(file, offset, receiver(id, signal), tell, signal);
        return id;
      },
    })),
  });
  return files.map((file, index) => {
    const [result, key] = [results[index], keyOf(file)];
    const { bytes = 0, retrying = false, begun = result?.data } = progress[key] ?? {};
    // If this fails, the server clears the upload away in time.
    const discard = () => begun && api.DELETE("/api/uploads/{upload_id}", at({ upload_id: begun })).catch(() => {});
    const error = result?.isFetching ? null : (result?.error ?? null);
    return { file, key, bytes, retrying, id: result?.data, error, retry: () => result?.refetch(), discard };
  });
}

export type Slot = { transfers: Transfer[]; ids: string[]; ready: boolean; choose(files: File[]): void };

/** The files that the user has chosen for one purpose. An empty slot is ready. */
export function useSlot(first: File | File[] = []): Slot {
  const [files, choose] = useState([first].flat());
  const transfers = useUploads(files);
  const ids = transfers.flatMap(({ id }) => id ?? []);
  return { transfers, ids, ready: ids.length === files.length, choose };
}
