import type { Job } from "../api/schema";
import { percent, sentence } from "../text/format";

export function JobProgress({ job }: { job: Job }) {
  const step = job.status === "queued" ? "Waiting its turn" : sentence(job.step || "starting");
  return (
    <div className="progress">
      <progress value={job.progress ?? undefined} aria-label={job.title} />
      <span className="split aside">
        <span>{step}</span>
        {job.progress !== null && <span>{percent(job.progress, 0)}</span>}
      </span>
    </div>
  );
}
