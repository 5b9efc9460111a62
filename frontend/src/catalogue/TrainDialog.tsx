import { useState } from "react";
import { navigate } from "wouter/use-hash-location";
import { api } from "../api/client";
import { useAbout } from "../api/queries";
import type { Preset, Scene } from "../api/schema";
import { count } from "../text/format";
import { FormDialog } from "../ui/Form";
import { Check, ChoiceCard, TextField } from "../ui/fields";

import { Notice } from "../ui/Notice";

export function TrainDialog({ scenes, onStarted }: { scenes: Scene[]; onStarted?: () => void }) {
  const [usual, ...others] = useAbout().presets;
  const [preset, setPreset] = useState(usual);
  const labelled = scenes.filter((scene) => scene.labelled);
  const unlabelled = scenes.filter((scene) => !scene.labelled).map(({ name }) => name);

  async function train(typed: (name: string) => string) {
    await api.POST("/api/models", {
      body: {
        scene_ids: labelled.map(({ id }) => id),
        name: typed("name").trim() || null,
        preset: preset?.key,
        minutes: Number(typed("minutes")) || undefined,
        folds: typed("measure") ? undefined : 0,
        force: Boolean(typed("force")),
      },
    });
    onStarted?.();
    navigate("/data/scenes");
  }

  const card = (option: Preset) => (
    <ChoiceCard
      key={option.key}
      name="preset"
      checked={option === preset}
      disabled={option.unavailable !== null}
      onChange={() => setPreset(option)}
    >
      <span>
        <strong>{option.title}</strong>
        <small>{option.description}</small>
        {option.unavailable && <small>{option.unavailable}</small>}
      </span>
    </ChoiceCard>
  );

  return (
    <FormDialog title="Train a model" submit="Start training" action={train} disabled={!labelled.length}>
      {labelled.length > 0 && (
        <p>The model learns your classes from {count(labelled.length, "labelled scene")}, and can then map others.</p>
      )}
      {unlabelled.length > 0 && (
        <Notice tone="warning">
          Left out for want of labels: {unlabelled.join(", ")}. Choose “Label in the studio” in a scene's menu.
        </Notice>
      )}
      <TextField label="Name of the model (optional)" name="name" />
      <fieldset className="choices">
        <legend>Method</legend>
        {usual && card(usual)}
        <details>
          <summary>Other methods</summary>
          <div className="choices">{others.map(card)}</div>
        </details>
      </fieldset>
      {preset?.is_network && (
        <TextField
          label="Minutes to train for"
          hint="More time usually gives a better model."
          name="minutes"
          type="number"
          defaultValue={10}
          min={0.5}
          max={1440}
          step="any"
          required
        />
      )}
      <Check
        name="measure"
        defaultChecked
        label="Measure its accuracy"
        hint="Tests it on ground that it has not seen. This takes a few times as long."
      />
      {labelled.length > 1 && (
        <Check
          name="force"
          label="Go ahead anyway if the scenes are unlike one another"
          hint="Such as those of different radars. The model may be the worse for it."
        />
      )}
    </FormDialog>
  );
}
