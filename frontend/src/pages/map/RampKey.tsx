import type { Ramp } from "../../api/schema";
import { figure, percent } from "../../text/format";

export function RampKey({ ramp: { colours, low, high, unit, threshold } }: { ramp: Ramp }) {
  const write = (value: number) => (unit === "celsius" ? `${figure(value)} °C` : percent(value, 0));
  const ticks = colours.map((_, index) => low + ((high - low) * index) / (colours.length - 1));
  return (
    <figure className="ramp" aria-label={`Key, from ${write(low)} to ${write(high)}`}>
      <div style={{ backgroundImage: `linear-gradient(to right, ${colours.join(", ")})` }}>
        {threshold !== null && <span style={{ left: percent((threshold - low) / (high - low), 0) }} />}
      </div>
      <p>
        {ticks.map((tick) => (
          <span key={tick}>{write(tick)}</span>
        ))}
      </p>
      {threshold !== null && (
        <figcaption className="aside">
          The model flags ground from {write(threshold)}. It is the model's own score, and no true chance.
        </figcaption>
      )}
    </figure>
  );
}
