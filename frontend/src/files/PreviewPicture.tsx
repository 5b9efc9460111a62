import { useState } from "react";
import type { LabelsPreview } from "../api/schema";
import { ClassList } from "../catalogue/ClassList";
import { count } from "../text/format";
import { OpacitySlider } from "../ui/fields";

export function PreviewPicture({ picture, labels }: { picture?: string | null; labels?: LabelsPreview | null }) {
  const [opacity, setOpacity] = useState(0.55);
  return (
    <>
      {(picture || labels) && (
        <div className="overlay">
          {picture && <img src={picture} alt="The scene" />}
          {labels && <img src={labels.picture} alt="The labels, laid over the scene" style={{ opacity }} />}
        </div>
      )}
      {labels && (
        <>
          <OpacitySlider label="Labels" value={opacity} onChange={setOpacity} />
          <ClassList classes={labels.classes} />
          {labels.unlabelled_pixels > 0 && (
            <p className="aside">Unlabelled: {count(labels.unlabelled_pixels, "pixel")}.</p>
          )}
        </>
      )}
    </>
  );
}
