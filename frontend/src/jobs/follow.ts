import { api, at, body } from "../api/client";
import { pause } from "../api/pause";
import { isPassing } from "../api/refusal";
import type { Job } from "../api/schema";

export const isActive = (job: Job) => job.status === "queued" || job.status === "running";

export const cancelJob = (job: Job) => api.POST("/api/jobs/{job_id}/cancel", at({ job_id: job.id }));

export class JobFailure extends Error {
  constructor(readonly job: Job) {
    super(job.error ?? "It was cancelled.");
  }
}

type Options = { signal?: AbortSignal; onChange?: (job: Job) => void };

/** Wait until a job is done, or throw why it is not. The signal cancels the job itself. */
export async function follow(start: Promise<{ data?: Job }>, { signal, onChange }: Options = {}): Promise<Job> {
  let job = await body(start);
  for (let waitMs = 80; isActive(job); waitMs = Math.min(waitMs * 1.25, 1000)) {
    onChange?.(job);
    await pause(waitMs);
    if (signal?.aborted) {
      await cancelJob(job);
      signal.throwIfAborted();
    }
    try {
      job = await body(api.GET("/api/jobs/{job_id}", at({ job_id: job.id })));
    } catch (error) {
      // Jobs outlive a restart of the server.
      if (!isPassing(error)) throw error;
    }
  }
  if (job.status !== "done") throw new JobFailure(job);
  return job;
}
