import { CalendarDays } from "lucide-react";
import { useFacets } from "../../api/queries";
import { day } from "../../text/format";
import { Check } from "../../ui/fields";
import type { Time } from "./sites";

/** The slider stops at each date that has a scene, and its last stop sets no limit. */
export function TimeControl({ time, onChange }: { time: Time; onChange: (time: Time) => void }) {
  const dates = useFacets().data?.dates ?? [];
  if (!dates.length) return null;
  const { until } = time;
  const stop = until
    ? Math.max(
        dates.findLastIndex((date) => date <= until),
        0,
      )
    : dates.length;
  return (
    <fieldset className="floating time" aria-label="Time">
      <CalendarDays />
      <div className="time-slider">
        <strong>{until ? `Up to ${day(until)}` : "All dates"}</strong>
        <input
          type="range"
          aria-label="Step through the dates"
          aria-valuetext={until ? day(until) : "All dates"}
          max={dates.length}
          value={stop}
          onChange={(event) => onChange({ ...time, until: dates[event.target.valueAsNumber] ?? null })}
        />
      </div>
      <input
        type="date"
        aria-label="Show what was taken up to"
        max="9999-12-31"
        value={until ?? ""}
        onChange={(event) => onChange({ ...time, until: event.target.value || null })}
      />
      <Check
        label="With undated"
        title="Also show scenes that have no date"
        disabled={!until}
        checked={!until || time.undated}
        onChange={(event) => onChange({ ...time, undated: event.target.checked })}
      />
    </fieldset>
  );
}
