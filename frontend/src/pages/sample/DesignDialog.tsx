import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../../api/client";
import type { Layer, SampleDraft } from "../../api/schema";
import { follow } from "../../jobs/follow";
import { count, percent } from "../../text/format";
import { FormDialog } from "../../ui/Form";
import { SelectField, Slider, TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { useDebounced } from "../../ui/useDebounced";

const [ALL, COUNT] = ["all", "count"];
const OF_GROUND = [0.05, 0.03, 0.02, 0.01];
const OF_CLASS = [0.3, 0.2, 0.1, 0.05];

export function DesignDialog({ layer, zonesId }: { layer: Layer; zonesId?: string }) {
  const navigate = useLocation()[1];
  const [aim, setAim] = useState(ALL);
  const [level, setLevel] = useState("1");
  const [points, setPoints] = useState("200");
  const [accuracy, setAccuracy] = useState(0.85);
  const chosen = layer.classes.find(({ id }) => String(id) === aim);
  const levels = chosen ? OF_CLASS : OF_GROUND;
  const draft: SampleDraft = {
    layer_id: layer.id,
    zones_id: zonesId,
    accuracy,
    ...(aim === COUNT ? { points: Number(points) } : { precision: levels[Number(level)], of_class: chosen?.id }),
  };
  const asked = useDebounced(JSON.stringify(draft), 150);
  const plan = useQuery({
    queryKey: ["sample plan", asked],
    queryFn: () => body(api.POST("/api/samples/plans", { body: JSON.parse(asked) })),
    placeholderData: keepPreviousData,
    enabled: aim !== COUNT,
  });
  async function draw() {
    const { sample_id } = await follow(api.POST("/api/samples", { body: draft }));
    navigate(`/sample/${sample_id}`);
  }
  return (
    <FormDialog title="Check a sample of points" submit="Draw the points" action={draw}>
      <p>
        Points are drawn at random from each class{zonesId && ", inside the chosen zones"}. You say what is really at
        each, and the hectares are corrected by what you find.
      </p>
      <SelectField
        label="What matters most"
        value={aim}
        options={[
          [ALL, "The hectares of every class"],
          ...layer.classes
            .filter(({ pixels }) => pixels)
            .map(({ id, name }) => [`${id}`, `The hectares of ${name}`] as const),
          [COUNT, "A set number of points"],
        ]}
        onChange={setAim}
      />
      {aim === COUNT ? (
        <TextField
          label="Points"
          type="number"
          min={20}
          max={5000}
          required
          value={points}
          onChange={(event) => setPoints(event.target.value)}
        />
      ) : (
        <SelectField
          label="Wanted precision"
          value={level}
          options={levels.map((share, at) => [
            `${at}`,
            `Give or take ${percent(share, 0)} of ${chosen ? "its hectares" : "the whole area"}`,
          ])}
          onChange={setLevel}
        />
      )}
      <div className="expectation">
        <Slider
          label="Expected accuracy"
          {...{ min: 0.5, max: 0.98, step: 0.01, value: accuracy, text: percent(accuracy, 0) }}
          onChange={setAccuracy}
        />
        <small>
          A guess at how often the map is right. It sets the number of points, and does not bias the result.
        </small>
      </div>
      {aim !== COUNT &&
        (plan.error ? (
          <Notice tone="warning">{plan.error.message}</Notice>
        ) : (
          plan.data && (
            <Notice>That takes about {count(plan.data.points, "point")}. You can stop and go on at any time.</Notice>
          )
        ))}
    </FormDialog>
  );
}
