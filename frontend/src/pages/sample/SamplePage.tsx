import { ArrowLeft } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useParams } from "wouter";
import { useLayer } from "../../api/queries";
import type { SamplePoints } from "../../api/schema";
import { useMap, zoomTo } from "../../map/context";
import { MapCanvas, MapView } from "../../map/MapView";
import { count, facts, figure } from "../../text/format";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { Notes, Notice } from "../../ui/Notice";
import { Failure, Loaded, Loading } from "../../ui/states";
import { MorePoints } from "./dialogs";
import { Imagery } from "./Imagery";
import { Question } from "./Question";
import { canEstimate, useSample } from "./queries";
import { Results } from "./Results";
import { nextOpen } from "./steps";
import { Target } from "./Target";
import { useAnswers } from "./useAnswers";

export default function SamplePage() {
  const { data: sample, error, refetch } = useSample(useParams().id ?? "");
  if (!sample)
    return <div className="page slim">{error ? <Failure error={error} retry={refetch} /> : <Loading />}</div>;
  return (
    <MapView key={sample.id}>
      <Checking sample={sample} />
    </MapView>
  );
}

function Checking({ sample }: { sample: SamplePoints }) {
  const dialog = useDialog();
  const answering = useAnswers(sample);
  const { index, answers, waiting } = answering;
  const done = answers.filter((answer) => answer !== null).length;
  const point = index === undefined ? undefined : sample.points[index];
  const open = nextOpen(answers, -1);
  return (
    <div className="workbench sample">
      <aside className="panel" aria-label="Sample">
        <Link className="back" href={sample.layer_id ? `/map/layer/${sample.layer_id}` : "/map"}>
          <ArrowLeft /> Back to the map
        </Link>
        <header>
          <h1>{sample.name}</h1>
          <progress value={done} max={sample.count} aria-label="Points answered" />
          <p className="split aside">
            <span>
              {facts(
                `${figure(done)} of ${figure(sample.count)} answered`,
                sample.unsure && `${figure(sample.unsure)} cannot tell`,
              )}
            </span>
            <span>{waiting ? `Saving ${count(waiting, "answer")}…` : done > 0 && "Saved"}</span>
          </p>
        </header>
        {index === undefined ? (
          <section className="stack">
            {waiting ? <Loading label="Saving" /> : <Outcome sample={sample} />}
            <Button onClick={() => answering.go(open ?? 0)}>
              {open === undefined ? "Go over the answers" : "Answer the other points"}
            </Button>
            {open === undefined && sample.layer_id && (
              <Button onClick={() => dialog.open(<MorePoints sample={sample} onAdded={answering.reopen} />)}>
                Add points, for narrower ranges
              </Button>
            )}
          </section>
        ) : (
          <>
            <Question sample={sample} answering={answering} index={index} />
            {canEstimate(sample) && (
              <Button onClick={() => answering.go(undefined)}>See the hectares{open !== undefined && " so far"}</Button>
            )}
          </>
        )}
        <Imagery sample={sample} />
        {index !== undefined && (
          <p className="aside">
            The map is hidden, and the points come in random order, so that its guess cannot sway you. Where the square
            is mixed, name what fills most of it.
          </p>
        )}
        <Notes notes={sample.notes} />
      </aside>
      <MapCanvas label="The point to check">
        {point ? <Target outline={point.outline} /> : <Overview bounds={sample.bounds} />}
      </MapCanvas>
    </div>
  );
}

function Outcome({ sample }: { sample: SamplePoints }) {
  const layer = useLayer(sample.layer_id ?? undefined);
  if (!canEstimate(sample))
    return <Notice tone="warning">An estimate needs {sample.needed} points with a class.</Notice>;
  if (!sample.layer_id) {
    return <Notice>The map that this was drawn on is gone. Open any map of this ground, and choose Hectares.</Notice>;
  }
  return (
    <>
      <h2>Hectares</h2>
      <Loaded query={layer}>{(found) => <Results sample={sample} layer={found} />}</Loaded>
    </>
  );
}

function Overview({ bounds }: { bounds: number[] }) {
  const map = useMap();
  const [first] = useState(bounds);
  useEffect(() => zoomTo(map, first), [map, first]);
  return null;
}
