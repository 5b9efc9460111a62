import type { Figure } from "../api/schema";

export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <dl className="figures">
      {figures.map(({ label, value, help }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {value}
            <small>{help}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}
