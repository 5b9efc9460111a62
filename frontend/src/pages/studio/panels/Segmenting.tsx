import { isActive } from "../../../jobs/follow";
import { JobProgress } from "../../../jobs/JobProgress";
import { Failure } from "../../../ui/states";
import { useBench } from "../bench";

/** How the search for segments is going, until there are some. */
export function Segmenting({ retry }: { retry: () => void }) {
  const { has_segments, segmenting } = useBench().studio;
  if (has_segments) return null;
  if (!segmenting || !isActive(segmenting)) {
    const error = new Error(`The scene has not been divided into segments. ${segmenting?.error ?? ""}`);
    return <Failure error={error} retry={retry} />;
  }
  return (
    <div className="inset">
      <strong>Dividing the scene into segments</strong>
      <p className="aside">
        Each is a piece of like ground that one click labels. Meanwhile, you can add classes and use the brush.
      </p>
      <JobProgress job={segmenting} />
    </div>
  );
}
