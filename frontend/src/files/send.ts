import { pause } from "../api/pause";
import { isConflict, isPassing } from "../api/refusal";

const [FIRST_CHUNK, LARGEST_CHUNK] = [2 ** 20, 16 * 2 ** 20];
const QUICK_MS = 1500;
const TRIES = 12;

/** Each call gives the number of bytes that the server then holds. */
export type Receiver = { held(): Promise<number>; append(offset: number, chunk: Blob): Promise<number> };
export type Sent = { bytes: number; retrying: boolean };

/** Send a file from `offset` on. Chunks grow while they go quickly, so that a slow line still shows progress. */
export async function send(file: Blob, offset: number, to: Receiver, tell: (sent: Sent) => void, signal?: AbortSignal) {
  let [size, faults] = [FIRST_CHUNK, 0];
  while (offset < file.size) {
    tell({ bytes: offset, retrying: faults > 0 });
    const started = Date.now();
    try {
      // After a fault, only the server knows how much of the chunk arrived.
      if (faults) offset = await to.held();
      if (offset < file.size) offset = await to.append(offset, file.slice(offset, offset + size));
      faults = 0;
      if (Date.now() - started < QUICK_MS) size = Math.min(size * 2, LARGEST_CHUNK);
    } catch (error) {
      if (!(isPassing(error) || isConflict(error)) || ++faults >= TRIES) throw error;
      size = FIRST_CHUNK;
      tell({ bytes: offset, retrying: true });
      await pause(Math.min(250 * 2 ** faults, 15_000), signal);
    }
  }
}
