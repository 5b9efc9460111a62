export async function pause(ms: number, signal?: AbortSignal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal?.throwIfAborted();
}
