import { useCallback, useState } from "react";
import type { Series } from "../../api/schema";
import { day } from "../../text/format";
import { Swatch } from "../../ui/marks";
import { spaced, ticksTo } from "./ticks";
import { inHectares } from "./words";

const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT, LABEL] = [300, 12, 26, 68, 44, 92];

/** Dates stand as far apart as they are, and hectares start at zero. A press on a class shows it alone. */
export function SeriesChart({ series: { classes, dates, approximate } }: { series: Series }) {
  const [alone, setAlone] = useState<number>();
  const [width, setWidth] = useState(600);
  const measured = useCallback((figure: HTMLElement) => {
    const observer = new ResizeObserver(() => setWidth(figure.clientWidth));
    observer.observe(figure);
    return () => observer.disconnect();
  }, []);
  const lines = classes
    .map((entry, at) => ({ ...entry, at, areas: dates.map(({ area_ha }) => area_ha[at] ?? 0) }))
    .filter(({ at }) => alone === undefined || alone === at);
  const ticks = ticksTo(Math.max(...lines.map(({ areas }) => Math.max(...areas))));
  const times = dates.map(({ date }) => Date.parse(date));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const xs = times.map(
    (time) => LEFT + (width - LEFT - RIGHT) * (last > first ? (time - first) / (last - first) : 0.5),
  );
  const y = (area: number) => HEIGHT - BOTTOM - ((HEIGHT - TOP - BOTTOM) * area) / (ticks.at(-1) ?? 1);
  const radius = dates.length > 30 ? 2 : 4;
  return (
    <figure className="chart" ref={measured}>
      <svg
        width={width}
        height={HEIGHT}
        role="img"
        aria-label="Hectares of each class by date. The table has the figures."
      >
        {ticks.map((tick) => (
          <g key={tick} transform={`translate(0 ${y(tick)})`}>
            <line x1={LEFT - 6} x2={width} />
            <text x={LEFT - 12} y={4} textAnchor="end">
              {tick.toLocaleString("en-GB")} ha
            </text>
          </g>
        ))}
        {spaced(xs, LABEL).map((at) => (
          <text key={at} x={xs[at]} y={HEIGHT - 6} textAnchor="middle">
            {day(dates[at]?.date ?? null)}
          </text>
        ))}
        {lines.map(({ at, name, colour, areas }) => {
          const points = areas.map((area, date) => `${xs[date]},${y(area)}`).join(" ");
          return (
            <g key={at} stroke={colour} fill={colour}>
              <polyline points={points} className="casing" />
              <polyline points={points} />
              {areas.map((area, date) => (
                <circle key={date} cx={xs[date]} cy={y(area)} r={radius}>
                  <title>{`${name}, ${day(dates[date]?.date ?? null)}: ${inHectares(area, approximate)}`}</title>
                </circle>
              ))}
            </g>
          );
        })}
      </svg>
      <figcaption className="badges">
        {classes.map(({ name, colour }, at) => (
          <button
            key={at}
            type="button"
            className={`badge ${alone === at ? "info" : ""}`}
            aria-pressed={alone === at}
            onClick={() => setAlone(alone === at ? undefined : at)}
          >
            <Swatch colour={colour} /> {name}
          </button>
        ))}
        <span className="aside">Press a class to see it alone.</span>
      </figcaption>
    </figure>
  );
}
