import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-hash-location";
import { api } from "../api/client";
import { useModels } from "../api/queries";
import type { Fit, Model, Scene } from "../api/schema";
import { follow } from "../jobs/follow";
import { headlineOf } from "../text/accuracy";
import { count, facts, percent } from "../text/format";
import { needsOf } from "../text/sensors";
import { FormDialog } from "../ui/Form";
import { Check, ChoiceCard, SelectField, TextField } from "../ui/fields";
import { Notes, Notice } from "../ui/Notice";
import { Loaded } from "../ui/states";
import { useDebounced } from "../ui/useDebounced";
import { Thumbnail } from "./Thumbnail";

const LISTED = 8;
const THRESHOLDS = [
  ["", "Give its best guess"] as const,
  ...[0.5, 0.6, 0.7, 0.8, 0.9].map(
    (least) => [`${least}`, `Leave it blank under ${percent(least, 0)} confidence`] as const,
  ),
];

export function ClassifyDialog({ scenes, onStarted }: { scenes: Scene[]; onStarted?: () => void }) {
  const [model_id, setModelId] = useState("");
  const [force, setForce] = useState(false);
  const [least, setLeast] = useState("");
  const check = { model_id, scene_ids: scenes.map(({ id }) => id) };
  const fits = useQuery({
    queryKey: ["fits", check],
    queryFn: model_id
      ? async ({ signal }) => (await follow(api.POST("/api/fits", { body: check }), { signal })).fits ?? []
      : skipToken,
    staleTime: Infinity,
    gcTime: 0,
  });
  const going = fits.data?.filter((fit) => !fit.problem || (force && fit.can_force)).map((fit) => fit.scene_id) ?? [];

  async function classify() {
    await api.POST("/api/classifications", {
      body: { model_id, scene_ids: going, force, uncertain: Number(least) || null },
    });
    onStarted?.();
    navigate("/data/scenes");
  }
  function pick(model: Model) {
    setModelId(model.id);
    setForce(false);
  }

  const submit = `Classify ${count(going.length || scenes.length, "scene")}`;
  return (
    <FormDialog title="Classify" submit={submit} action={classify} disabled={!going.length}>
      <p>A model gives every pixel a class, and so makes a land-cover map.</p>
      <ModelChoice chosen={model_id} onPick={pick} />
      {model_id && (
        <Loaded query={fits} label="Checking that the model fits">
          {(all) => <Verdicts fits={all} scenes={scenes} />}
        </Loaded>
      )}
      {model_id && (
        <SelectField
          label="Where the model is unsure"
          hint="Ground that is left blank counts in no class's hectares, and as no change."
          value={least}
          options={THRESHOLDS}
          onChange={setLeast}
        />
      )}
      {fits.data?.some((fit) => fit.problem && fit.can_force) && (
        <Check
          label="Go ahead anyway"
          hint="The map may be badly wrong."
          checked={force}
          onChange={(event) => setForce(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}

function ModelChoice({ chosen, onPick }: { chosen: string; onPick: (model: Model) => void }) {
  const [text, setText] = useState("");
  const searched = useDebounced(text);
  return (
    <Loaded query={useModels({ text: searched, limit: LISTED })}>
      {({ items, total }) => (
        <fieldset className="choices">
          <legend>Model</legend>
          {(total > LISTED || text || searched) && (
            <TextField label="Search the models" type="search" value={text} onChange={(e) => setText(e.target.value)} />
          )}
          {!total && (
            <Notice>
              {searched ? "No model matches." : "There are no models yet. Train one on a labelled scene."}
            </Notice>
          )}
          {items.map((model) => (
            <ChoiceCard key={model.id} name="model" checked={model.id === chosen} onChange={() => onPick(model)}>
              <Thumbnail entry={model} />
              <span>
                <strong>{model.name}</strong>
                <small>
                  {facts(
                    count(model.classes.length, "class", "classes"),
                    model.accuracy && headlineOf(model.accuracy) + (model.accuracy.presence ? "" : " accurate"),
                    needsOf(model),
                    model.simulated && "trained on simulated data",
                    !model.mine && `from ${model.owner}`,
                  )}
                </small>
              </span>
            </ChoiceCard>
          ))}
        </fieldset>
      )}
    </Loaded>
  );
}

function Verdicts({ fits, scenes }: { fits: Fit[]; scenes: Scene[] }) {
  const misfits = fits.filter((fit) => fit.problem);
  const fitting = fits.length - misfits.length;
  return (
    <>
      {fitting > 0 && (
        <Notice tone="good">The model fits {fits.length > 1 ? count(fitting, "scene") : "this scene"}.</Notice>
      )}
      {misfits.map((fit) => (
        <Notice key={fit.scene_id} tone={fit.can_force ? "warning" : "error"}>
          <strong>It does not fit {scenes.find(({ id }) => id === fit.scene_id)?.name}.</strong> {fit.problem}
        </Notice>
      ))}
      <Notes notes={fits.flatMap((fit) => fit.notes)} open />
    </>
  );
}
