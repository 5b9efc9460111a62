import { skipToken, useQuery } from "@tanstack/react-query";
import { GraduationCap, Shapes, X } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-hash-location";
import { api, at, body } from "../../../api/client";
import type { Model } from "../../../api/schema";
import { ModelDialog } from "../../../catalogue/ModelDialog";
import { cancelJob, JobFailure } from "../../../jobs/follow";
import { JobProgress } from "../../../jobs/JobProgress";
import { useJob } from "../../../jobs/useJob";
import { percent } from "../../../text/format";
import { Button, IconButton } from "../../../ui/Button";
import { useDialog } from "../../../ui/Dialog";
import { Notice } from "../../../ui/Notice";
import { useAction } from "../../../ui/useAction";
import { taughtClasses, useBench } from "../bench";

/** Trains a model with the defaults, and offers the result. `children` stand beside its button. */
export function Training({ children }: { children: ReactNode }) {
  const { studio, saving } = useBench();
  const job = useJob(() => api.POST("/api/models", { body: { scene_ids: [studio.scene.id] } }));
  const cancel = useAction(cancelJob);
  const model_id = job.data?.model_id;
  const model = useQuery({
    queryKey: ["stored", "model", model_id],
    queryFn: model_id ? () => body(api.GET("/api/models/{model_id}", at({ model_id }))) : skipToken,
  });
  const { running } = job;
  const cancelled = job.error instanceof JobFailure && job.error.job.status === "cancelled";
  const error = cancelled ? null : (job.error ?? model.error);
  const enough = taughtClasses(studio).length > 1;
  return (
    <>
      {running && (
        <div className="with-cancel">
          <div>
            <p className="aside">Training. You can carry on, or leave this page.</p>
            <JobProgress job={running} />
          </div>
          <IconButton icon={X} label="Stop the training" onClick={() => cancel.mutate(running)} />
        </div>
      )}
      {error && <Notice tone="error">{error.message}</Notice>}
      {model.data && <Trained model={model.data} onDismiss={job.reset} />}
      <div className="pair">
        {children}
        <Button
          look={model.data ? "plain" : "primary"}
          icon={GraduationCap}
          busy={job.isPending}
          disabled={!enough || saving.status !== "saved"}
          title={enough ? undefined : "Label at least two classes first"}
          onClick={() => job.mutate()}
        >
          Train a model
        </Button>
      </div>
    </>
  );
}

function Trained({ model, onDismiss }: { model: Model; onDismiss: () => void }) {
  const { open } = useDialog();
  const { scene } = useBench().studio;
  const job = useJob(async () => {
    const [data] = await body(
      api.POST("/api/classifications", { body: { model_id: model.id, scene_ids: [scene.id] } }),
    );
    return { data };
  });
  const accuracy = model.accuracy?.overall_accuracy ?? null;
  return (
    <section className="stack" aria-label="Your model">
      <div className="with-cancel">
        <p role="status">
          <strong>Your model is ready.</strong>{" "}
          {accuracy === null
            ? "It could not be tested."
            : `It was right on ${percent(accuracy)} of the labels that it had not seen.`}{" "}
          <Button look="link" onClick={() => open(<ModelDialog model={model} />)}>
            Details
          </Button>
        </p>
        <IconButton icon={X} label="Dismiss" onClick={onDismiss} />
      </div>
      {job.running && <JobProgress job={job.running} />}
      {job.error && <Notice tone="error">{job.error.message}</Notice>}
      <Button
        look="primary"
        icon={Shapes}
        busy={job.isPending}
        onClick={() => job.mutate(undefined, { onSuccess: ({ layer_id }) => navigate(`/map/layer/${layer_id}`) })}
      >
        Map the whole scene
      </Button>
    </section>
  );
}
