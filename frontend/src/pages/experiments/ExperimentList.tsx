import { FlaskConical, Plus, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { api, at } from "../../api/client";
import type { Experiment, Job } from "../../api/schema";
import { cancelJob, isActive } from "../../jobs/follow";
import { JobProgress } from "../../jobs/JobProgress";
import { moment } from "../../text/format";
import { Button, IconButton } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { FormDialog } from "../../ui/Form";
import { Badge } from "../../ui/marks";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { useAction } from "../../ui/useAction";
import { useExperiments } from "./queries";

/** `jobs` are those of experiments that are under way or have failed. */
export function ExperimentList({ jobs }: { jobs: Job[] }) {
  const begin = (
    <Link href="/experiments/new" className="button primary">
      <Plus />
      New experiment
    </Link>
  );
  return (
    <Page title="Experiments" lead="Find out which method suits your ground. Only you see these." slim actions={begin}>
      <Loaded query={useExperiments()}>
        {(experiments) =>
          experiments.length || jobs.length ? (
            <ul className="card rows" aria-label="Experiments">
              {jobs.map((job) => (
                <Pending key={job.id} job={job} />
              ))}
              {experiments.map((experiment) => (
                <Listed key={experiment.id} experiment={experiment} />
              ))}
            </ul>
          ) : (
            <div className="card">
              <Empty icon={FlaskConical} title="No experiments yet">
                <p>Test scenes, methods, features and legends on the same ground, and keep the best as a model.</p>
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Pending({ job }: { job: Job }) {
  const active = isActive(job);
  const end = useAction(() => (active ? cancelJob(job) : api.DELETE("/api/jobs/{job_id}", at({ job_id: job.id }))));
  return (
    <li>
      <div>
        <strong>{job.title}</strong>
        {active ? <JobProgress job={job} /> : <Notice tone="error">{job.error}</Notice>}
        {active && <p className="aside">It goes on if you leave this page.</p>}
      </div>
      <Button busy={end.isPending} onClick={() => end.mutate()}>
        {active ? "Cancel" : "Dismiss"}
      </Button>
    </li>
  );
}

function Listed({ experiment: { id, name, headline, created, simulated } }: { experiment: Experiment }) {
  const { open } = useDialog();
  const remove = () => api.DELETE("/api/experiments/{experiment_id}", at({ experiment_id: id }));
  const asking = (
    <FormDialog title="Delete the experiment?" submit="Delete" danger action={remove}>
      <p>
        <strong>{name}</strong> will be deleted, with its maps and report. Models that you kept from it stay.
      </p>
    </FormDialog>
  );
  return (
    <li>
      <div>
        <Link href={`/experiments/${id}`}>{name}</Link> {simulated && <Badge tone="warning">Simulated</Badge>}
        <p>{headline}</p>
        <p className="aside">{moment(created)}</p>
      </div>
      <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => open(asking)} />
    </li>
  );
}
