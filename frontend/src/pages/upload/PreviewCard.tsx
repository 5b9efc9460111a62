import { lazy } from "react";
import { PreviewPicture } from "../../files/PreviewPicture";
import { PreviewProblem } from "../../files/PreviewProblem";
import type { Previewing } from "../../files/usePreview";
import { facts, figure, metres } from "../../text/format";
import { KINDS } from "../../text/sensors";
import { Boundary } from "../../ui/Boundary";
import { Notes } from "../../ui/Notice";
import { Loading } from "../../ui/states";

const Locator = lazy(() => import("../../map/Locator"));

export function PreviewCard({ seen, withLabels }: { seen: Previewing; withLabels: boolean }) {
  const { image, labels } = seen.preview ?? {};
  return (
    <section className="card stack preview" aria-label="Preview" aria-busy={seen.working}>
      <div className="split">
        <h2>Preview</h2>
        {seen.working && <Loading label="Reading" />}
      </div>
      <PreviewProblem seen={seen} />
      {!seen.preview && !seen.error && <p className="placeholder">The image shows here once it has been read.</p>}
      <PreviewPicture picture={image?.picture} labels={withLabels ? labels : null} />
      {image && (
        <p className="aside">
          {facts(
            KINDS[image.kind],
            image.mission,
            image.bands.length > 2 && `${image.bands.length} bands`,
            `${figure(image.width)} × ${figure(image.height)} pixels`,
            image.pixel_size_m && `${metres(image.pixel_size_m)} each`,
            image.picture_is_part && "only a part is shown",
            image.is_product && "it can be viewed once it has been prepared",
          )}
        </p>
      )}
      <Notes notes={seen.notes} open />
      {image?.footprint && (
        <Boundary>
          <Locator footprint={image.footprint} />
        </Boundary>
      )}
    </section>
  );
}
