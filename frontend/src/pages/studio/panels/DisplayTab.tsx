import { percent } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { OpacitySlider, SelectField, Slider } from "../../../ui/fields";
import { useBench } from "../bench";
import { PLAIN_CONTRAST } from "../useDisplay";

const STEP = 0.05;
/** The ends may go past the usual ones, to show detail in the darkest and the brightest ground. */
const RANGE = { min: -0.5, max: 1.5, step: STEP };

export function DisplayTab() {
  const { studio, display } = useBench();
  const { low, high, set } = display;
  return (
    <div className="stack display">
      <fieldset>
        <legend>Opacity</legend>
        <OpacitySlider label="Labels" value={display.labels} onChange={(labels) => set({ labels, showLabels: true })} />
        <OpacitySlider
          label="Prediction"
          value={display.preview}
          onChange={(preview) => set({ preview, showPreview: true })}
        />
        <OpacitySlider label="Image" value={display.radar} onChange={(radar) => set({ radar })} />
        {studio.placed && <small>Fade the image to see the base map underneath.</small>}
      </fieldset>
      {studio.bands.length > 1 && (
        <SelectField
          label="Radar bands"
          value={display.band}
          options={[
            ["auto", "Colour, but grey under the prediction"],
            ["-1", "All, in colour"],
            ["", "All, in grey"],
            ...studio.bands.map((name, index) => [String(index), `${name} alone`] as const),
          ]}
          onChange={(band) => set({ band })}
        />
      )}
      <fieldset>
        <legend>Contrast</legend>
        <Slider
          label="Black at"
          {...RANGE}
          value={low}
          text={percent(low, 0)}
          onChange={(to) => to < high && set({ low: to })}
        />
        <Slider
          label="White at"
          {...RANGE}
          value={high}
          text={percent(high, 0)}
          onChange={(to) => to > low && set({ high: to })}
        />
        <small>Bring them closer to tell similar ground apart. This changes only what you see.</small>
      </fieldset>
      {(low !== PLAIN_CONTRAST.low || high !== PLAIN_CONTRAST.high) && (
        <Button look="link" onClick={() => set(PLAIN_CONTRAST)}>
          Reset the contrast
        </Button>
      )}
    </div>
  );
}
