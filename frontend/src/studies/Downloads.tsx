import { Download, ExternalLink } from "lucide-react";
import type { Study } from "../api/schema";

export function Downloads({ study: { downloads, report } }: { study: Study }) {
  return (
    <div className="actions downloads">
      {downloads.map(({ title, address }) => (
        <a key={address} className="button plain" href={address} download>
          <Download /> {title}
        </a>
      ))}

      <a className="button primary" href={report} target="_blank" rel="noreferrer">
        <ExternalLink /> Open the report
      </a>
    </div>
  );
}
