import { Play } from "lucide-react";
import { useState } from "react";
import { api, body } from "../../api/client";
import { useAbout } from "../../api/queries";
import type { Job, Preset } from "../../api/schema";
import { count, figure } from "../../text/format";
import { Button } from "../../ui/Button";
import { SelectField, SettledField, TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { useAction } from "../../ui/useAction";
import { type Draft, useDraft } from "./draft";
import { LegendChoices } from "./LegendChoices";
import { usePlan } from "./queries";
import { SceneChoices } from "./SceneChoices";
import { Ticks } from "./Ticks";

const FOLDS = ["2", "3", "4", "5"].map((number) => [number, number] as const);

export function NewExperiment({ onStarted }: { onStarted: (job: Job) => void }) {
  const { presets } = useAbout();
  const [draft, change] = useDraft();
  const [name, setName] = useState("");
  const planning = usePlan(draft);
  const plan = draft.scene_ids.length ? planning.data : undefined;
  const problem = planning.error?.message ?? plan?.problem;
  const start = useAction(async () =>
    onStarted(await body(api.POST("/api/experiments", { body: { ...draft, name: name.trim() || null } }))),
  );
  const chosen = presets.filter(({ key }) => draft.presets.includes(key));
  const methods = (wanted: Preset[]) => (
    <Ticks
      options={wanted.map(({ key, title, description, unavailable }) => ({
        value: key,
        label: title,
        help: unavailable ?? description,
        disabled: unavailable !== null,
      }))}
      chosen={draft.presets}
      onChange={(presets) => change({ presets })}
    />
  );

  return (
    <Page
      title="New experiment"
      lead="Every method runs with every choice below, and all are tested on the same ground."
    >
      <div className="designing">
        <div className="stack">
          <SceneChoices draft={draft} change={change} />
          {plan && plan.sensors.length > 0 && (
            <fieldset className="card choices">
              <legend>Images to learn from</legend>
              <Ticks
                options={plan.sensors.map(({ names, title }) => ({ value: names, label: title }))}
                chosen={draft.sensors}
                onChange={(sensors) => change({ sensors })}
              />
            </fieldset>
          )}
          {plan && (
            <LegendChoices
              key={draft.scene_ids[0]}
              plan={plan}
              chosen={draft.legends}
              onChange={(legends) => change({ legends })}
            />
          )}
        </div>
        <fieldset className="card choices">
          <legend>Methods</legend>
          {methods(presets.filter(({ is_network }) => !is_network))}
          <details open={chosen.some(({ is_network }) => is_network) || undefined}>
            <summary>Neural networks</summary>
            <div className="choices">{methods(presets.filter(({ is_network }) => is_network))}</div>
          </details>
        </fieldset>
        <div className="stack">
          {plan && (
            <fieldset className="card choices">
              <legend>Features</legend>
              <Ticks options={plan.features} chosen={draft.features} onChange={(features) => change({ features })} />
              <small>The methods that go by brightness alone take no others, and run once.</small>
            </fieldset>
          )}
          <div className="card stack">
            <TextField label="Name (optional)" value={name} onChange={({ target }) => setName(target.value)} />
            <SelectField
              label="Folds"
              hint="Each run is trained so many times, and tested each time on other ground."
              options={FOLDS}
              value={String(draft.folds)}
              onChange={(folds) => change({ folds: Number(folds) as Draft["folds"] })}
            />
            {chosen.some(({ is_network }) => is_network) && (
              <SettledField
                label="Minutes for each run of a network"
                type="number"
                value={String(draft.minutes)}
                onSettle={(text) => change({ minutes: Number(text) })}
              />
            )}
            {chosen.some(({ is_fusion }) => is_fusion) && (
              <SettledField
                label="Side of a patch, in pixels (optional)"
                hint="Every run is then judged on these patches."
                type="number"
                value={String(draft.patch_px ?? "")}
                onSettle={(text) => change({ patch_px: Number(text) || null })}
              />
            )}
          </div>
        </div>
      </div>
      <div className="card split launching">
        {problem ? (
          <Notice tone="warning">{problem}</Notice>
        ) : plan ? (
          <p role="status">
            <strong>{(plan.is_exact ? "" : "Up to ") + count(plan.runs, "run")}</strong>, of at most {plan.most_runs}.
            {plan.network_minutes > 0 && ` The networks take up to ${figure(plan.network_minutes, 1)} minutes in all.`}
          </p>
        ) : (
          <p>Choose a scene to begin.</p>
        )}
        <Button
          look="primary"
          icon={Play}
          disabled={!plan || !!problem || planning.isPlaceholderData}
          busy={start.isPending}
          onClick={() => start.mutate()}
        >
          Run the experiment
        </Button>
      </div>
    </Page>
  );
}
