import { ShieldCheck } from "lucide-react";
import { api, at } from "../../../api/client";
import { JobProgress } from "../../../jobs/JobProgress";
import { useJob } from "../../../jobs/useJob";
import { count, percent } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Notes, Notice } from "../../../ui/Notice";
import { taughtClasses, useBench } from "../bench";
import { Confusions } from "./Confusions";
import { Disputes } from "./Disputes";

export function CheckTab({ shown }: { shown: boolean }) {
  const { studio, saving } = useBench();
  const job = useJob(() => api.POST("/api/scenes/{scene_id}/studio/checks", at({ scene_id: studio.scene.id })));
  if (!shown) return null;
  const check = job.data?.check;
  const enough = taughtClasses(studio).length > 1;
  return (
    <div className="stack">
      {check ? (
        <dl className="figures">
          <div>
            <dt>Agreement</dt>
            <dd>
              {percent(check.accuracy)}
              <small>
                between a quick model and {count(check.areas, "labelled area")}, each hidden from it in turn
              </small>
            </dd>
          </div>
        </dl>
      ) : (
        <p>
          Finds labels that may be wrong, and classes that look alike to the radar.
          {!enough && " Label at least two classes first."}
        </p>
      )}
      <Notes notes={job.data?.notes ?? []} open />
      {check && check.revision !== studio.revision && <Notice>The labels have changed since this check.</Notice>}
      {check?.revision !== studio.revision && (
        <Button
          icon={ShieldCheck}
          busy={job.isPending}
          disabled={!enough || !studio.has_segments || saving.status !== "saved"}
          onClick={() => job.mutate()}
        >
          {check ? "Check again" : "Check the labels"}
        </Button>
      )}
      {job.running && <JobProgress job={job.running} />}
      {job.error && <Notice tone="error">{job.error.message}</Notice>}
      {check && check.accuracy === null && (
        <Notice>There are too few labelled areas to judge. Label several of each class, well apart.</Notice>
      )}
      {check && check.accuracy !== null && (
        <>
          <Confusions confusions={check.confusions} />
          <Disputes disputes={check.disputes} />
        </>
      )}
    </div>
  );
}
