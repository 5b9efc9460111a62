import { ChartColumn } from "lucide-react";
import { useStudies } from "../../api/queries";
import { StudyList } from "../../studies/StudyList";
import { Empty, Loaded } from "../../ui/states";

export function StudiesTab() {
  return (
    <Loaded query={useStudies()}>
      {(studies) =>
        studies.length ? (
          <div className="padded">
            <StudyList studies={studies} />
          </div>
        ) : (
          <Empty icon={ChartColumn} title="No studies yet">
            <p>On the map, open a map that has a likelihood, or a scene of surface temperature.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}
