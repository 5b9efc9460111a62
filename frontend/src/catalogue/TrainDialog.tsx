import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { api } from "../api/client";
import { useAbout } from "../api/queries";
import type { Preset, Scene } from "../api/schema";
import { draftFor } from "../pages/experiments/draft";
import { count, metres } from "../text/format";
import { useDialog } from "../ui/Dialog";
import { FormDialog } from "../ui/Form";
import { Check, ChoiceCard, TextField } from "../ui/fields";

import { Notice } from "../ui/Notice";

export function TrainDialog({ scenes, onStarted }: { scenes: Scene[]; onStarted?: () => void }) {
  const { presets } = useAbout();
  const { close } = useDialog();
  const [preset, setPreset] = useState(presets[0]);
  const labelled = scenes.filter((scene) => scene.labelled);
  const sensors =
    labelled[0]?.sensors.filter(({ name }) =>
      labelled.every((scene) => scene.sensors.some((own) => own.name === name)),
    ) ?? [];
  const [unused, setUnused] = useState<string[]>([]);
  const used = sensors.map(({ name }) => name).filter((name) => !unused.includes(name));
  const usual = presets.filter(({ is_fusion }, index) => !index || (is_fusion && sensors.length > 0));
  const others = presets.filter((option) => !usual.includes(option));
  const size = labelled[0]?.pixel_size_m;
  const unlabelled = scenes.filter((scene) => !scene.labelled).map(({ name }) => name);

  async function train(typed: (name: string) => string) {
    await api.POST("/api/models", {
      body: {
        scene_ids: labelled.map(({ id }) => id),
        name: typed("name").trim() || null,
        preset: preset?.key,
        minutes: Number(typed("minutes")) || undefined,
        folds: typed("measure") ? (preset?.is_fusion ? 4 : undefined) : 0,
        sensors: unused.length ? used : null,
        patch_px: Number(typed("patch")) || null,
        force: Boolean(typed("force")),
      },
    });
    onStarted?.();
    navigate("/data/scenes");
  }

  function experiment() {
    draftFor(
      labelled.map(({ id }) => id),
      labelled.length > 1,
    );
    close();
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
    <FormDialog
      title="Train a model"
      submit="Start training"
      action={train}
      disabled={!labelled.length || (sensors.length > 0 && !used.length)}
    >
      {labelled.length > 0 && (
        <p>The model learns your classes from {count(labelled.length, "labelled scene")}, and can then map others.</p>
      )}
      {unlabelled.length > 0 && (
        <Notice tone="warning">
          Left out for want of labels: {unlabelled.join(", ")}. A scene's menu has the ways to label it.
        </Notice>
      )}
      <TextField label="Name of the model (optional)" name="name" />
      <fieldset className="choices">
        <legend>Method</legend>
        {usual.map(card)}
        <details>
          <summary>Other methods</summary>
          <div className="choices">{others.map(card)}</div>
        </details>
        {labelled.length > 0 && (
          <small>
            Not sure which?{" "}
            <Link href="/experiments/new" onClick={experiment}>
              Compare them in an experiment
            </Link>
          </small>
        )}
      </fieldset>
      {sensors.length > 0 && (
        <fieldset className="choices">
          <legend>Images to learn from</legend>
          {sensors.map(({ name, title }) => (
            <Check
              key={name}
              label={title}
              checked={used.includes(name)}
              onChange={({ target }) =>
                setUnused(target.checked ? unused.filter((each) => each !== name) : [...unused, name])
              }
            />
          ))}
          <small>Every stack that the model classifies will need these.</small>
        </fieldset>
      )}
      {preset?.is_fusion && (
        <TextField
          label="Side of a patch, in pixels (optional)"
          hint={`This method judges square patches, best about the size of a small settlement.${size ? ` A pixel is ${metres(size)}.` : ""}`}
          name="patch"
          type="number"
          placeholder="Automatic"
          min={8}
          max={512}
        />
      )}
      {preset?.is_network && (
        <TextField
          label="Minutes to train for"
          hint="More time usually gives a better model."
          name="minutes"
          type="number"
          defaultValue={10}
          min={0.1}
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
