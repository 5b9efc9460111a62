import { isActive } from "../../../jobs/follow";
import { JobProgress } from "../../../jobs/JobProgress";
import { Failure } from "../../../ui/states";
import { useBench } from "../bench";

/** How the search for segments is going, until there are some. */
export function Segmenting({ retry }: { retry: () => void }) {
  const { has_segments, segmenting } = useBench().studio;
  if (has_segments) return null;
  if (!segmenting || !isActive(segmenting)) {
    const error = new Error(`The scene has not been divided into patches. ${segmenting?.error ?? ""}`);
    return <Failure error={error} retry={retry} />;
  }
  return (
    <div className="inset">
      <strong>Dividing the scene into patches</strong>
      <p className="aside">This happens once. Meanwhile, you can add classes and use the brush.</p>
      <JobProgress job={segmenting} />
    </div>
  );
}
