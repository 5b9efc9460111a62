import { navigate } from "wouter/use-hash-location";
import { api, at } from "../../api/client";
import type { ExperimentResults, ExperimentRun } from "../../api/schema";
import { facts } from "../../text/format";
import { FormDialog } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";

export function KeepDialog({ experiment, run }: { experiment: ExperimentResults; run: ExperimentRun }) {
  async function keep(typed: (name: string) => string) {
    await api.POST("/api/experiments/{experiment_id}/models", {
      ...at({ experiment_id: experiment.id }),
      body: { run: run.number, name: typed("name").trim() || null },
    });
    navigate("/data/models");
  }
  const hadRivals = experiment.contests.flatMap(({ runs }) => runs).length > 1;
  return (
    <FormDialog title={`Keep run ${run.number} as a model`} submit="Start training" action={keep}>
      <p>
        <strong>{facts(run.title, run.detail)}</strong> is trained with this run's legend, on all of the labels as they
        were in the experiment. Changes that you have made to them since are left out.
      </p>
      <TextField label="Name of the model (optional)" name="name" />
      {hadRivals && <Notice>{experiment.flattery}</Notice>}
    </FormDialog>
  );
}
