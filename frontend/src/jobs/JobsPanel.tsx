import { Ban, CircleAlert, CircleCheck, LoaderCircle, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, at } from "../api/client";
import type { Job } from "../api/schema";
import { moment } from "../text/format";
import { Button, IconButton } from "../ui/Button";
import { Notes } from "../ui/Notice";
import { Loaded } from "../ui/states";
import { useAction } from "../ui/useAction";
import { cancelJob, isActive } from "./follow";
import { JobProgress } from "./JobProgress";
import { useJobs } from "./useJobs";

const STATUSES = {
  queued: { Icon: LoaderCircle, label: "Waiting" },
  running: { Icon: LoaderCircle, label: "Running" },
  done: { Icon: CircleCheck, label: "Done" },
  failed: { Icon: CircleAlert, label: "Failed" },
  cancelled: { Icon: Ban, label: "Cancelled" },
};
const AT_FIRST = 6;

export function JobsPanel() {
  const [all, setAll] = useState(false);
  return (
    <section className="card jobs" aria-label="Jobs">
      <h2>Jobs</h2>
      <Loaded query={useJobs()}>
        {({ items }) => {
          const shown = items.filter((job, index) => all || index < AT_FIRST || isActive(job));
          return (
            <>
              {!items.length && <p className="aside">Training and classifying show here. They go on if you leave.</p>}
              <ul>
                {shown.map((job) => (
                  <JobItem key={job.id} job={job} />
                ))}
              </ul>
              {shown.length < items.length && (
                <Button look="link" onClick={() => setAll(true)}>
                  Show earlier jobs
                </Button>
              )}
            </>
          );
        }}
      </Loaded>
    </section>
  );
}

function JobItem({ job }: { job: Job }) {
  const cancel = useAction(() => cancelJob(job));
  const dismiss = useAction(() => api.DELETE("/api/jobs/{job_id}", at({ job_id: job.id })));
  const { Icon, label } = STATUSES[job.status];
  return (
    <li className={`job ${job.status}`}>
      <Icon className={job.status === "running" ? "spin" : ""} />
      <div>
        <strong>{job.title}</strong>
        {isActive(job) ? (
          <JobProgress job={job} />
        ) : (
          <p className="aside">
            <span>{label}</span> · {moment(job.finished ?? job.created)}
          </p>
        )}
        {job.error && <p className="job-error">{job.error}</p>}
        {job.can_force && <p className="aside">You can also start it again, and tick “Go ahead anyway”.</p>}
        {job.status === "done" && <Outcome job={job} />}
        <Notes notes={job.notes} />
        {isActive(job) && (
          <Button look="link" busy={cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel
          </Button>
        )}
      </div>
      {!isActive(job) && <IconButton icon={X} label={`Dismiss ${job.title}`} onClick={() => dismiss.mutate()} />}
    </li>
  );
}

function Outcome({ job }: { job: Job }) {
  if (job.download) {
    return (
      <a href={job.download} download>
        Download
      </a>
    );
  }
  if (job.sample_id) return <Link href={`/sample/${job.sample_id}`}>Check its points</Link>;
  if (job.change_id) return <Link href={`/changes/review/${job.change_id}`}>See what changed</Link>;
  if (job.experiment_id) return <Link href={`/experiments/${job.experiment_id}`}>See the results</Link>;
  if (job.study_id) return <Link href="/data/studies">See the study</Link>;
  if (job.layer_id) return <Link href={`/map/layer/${job.layer_id}`}>See it on the map</Link>;
  if (job.model_id) return <Link href="/data/models">See the model</Link>;
  return job.scene_id && <Link href={`/map/scene/${job.scene_id}`}>See it on the map</Link>;
}
