import { ArrowLeft, Pencil, RotateCw, Trash2, Upload } from "lucide-react";
import { useEffect } from "react";
import { Link, useLocation } from "wouter";
import { refresh } from "../../api/cache";
import { api, at } from "../../api/client";
import type { Observation, WatchDetail } from "../../api/schema";
import { day, facts } from "../../text/format";
import { Button, IconButton } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { FormDialog } from "../../ui/Form";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Empty, Loaded, Loading } from "../../ui/states";
import { useAction } from "../../ui/useAction";
import { ChangeBadges, ChangeSummary } from "./ChangeSummary";
import { useWatch } from "./queries";
import { SeriesView } from "./SeriesView";
import { WatchDialog } from "./WatchDialog";
import { reviewPath, ruleOf } from "./words";

export function WatchPage({ id }: { id: string }) {
  return (
    <div className="changes">
      <Loaded query={useWatch(id)}>{(watch) => <Watched watch={watch} />}</Loaded>
    </div>
  );
}

function Watched({ watch }: { watch: WatchDetail }) {
  const { open } = useDialog();
  const { id, settings, observations, problem, pending, like_id } = watch;
  const retry = useAction(() => api.POST("/api/watches/{watch_id}/retry", at({ watch_id: id })));
  // Each step that ends may have raised a flag.
  useEffect(() => void refresh(), [pending]);
  const actions = (
    <div className="actions">
      <Link className="button plain" href="/changes/watches">
        <ArrowLeft /> All watches
      </Link>
      <Button icon={Pencil} onClick={() => open(<WatchDialog watch={watch} />)}>
        Edit
      </Button>
      <IconButton icon={Trash2} label="Delete the watch" onClick={() => open(<Delete id={id} />)} />
    </div>
  );
  const lead = facts(ruleOf(watch), watch.model_name && `Maps by ${watch.model_name}`);
  const { area_code, zones_id, since } = settings;
  return (
    <Page title={`Watching ${area_code}`} lead={lead} actions={actions}>
      {problem && <Notice tone="error">{problem}</Notice>}
      <section className="card" aria-label="Scenes">
        <div className="split">
          <h2>Scenes, newest first</h2>
          {(problem ? pending > 0 : watch.problems > 0) && (
            <Button icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate()}>
              Try again
            </Button>
          )}
        </div>
        {observations.length ? (
          <ul className="rows observations">
            {observations.map((observation) => (
              <Row key={observation.scene_id} observation={observation} />
            ))}
          </ul>
        ) : (
          <Empty icon={Upload} title="No scene has this code yet">
            <p>
              <Link href="/upload">Upload a scene</Link> with the area code “{area_code}”, and it will show here.
            </p>
          </Empty>
        )}
      </section>
      {like_id && !pending && (
        <section className="card stack" aria-label="Over time">
          <h2>Over time</h2>
          <SeriesView draft={{ area_code, zones_id, since, like_id }} />
        </section>
      )}
    </Page>
  );
}

function Row({ observation: { scene_id, name, date, state, remark, change } }: { observation: Observation }) {
  return (
    <li>
      <div>
        <strong>{day(date)}</strong> {change && <ChangeBadges change={change} />}
        <p>
          <Link className="aside" href={`/map/scene/${scene_id}`}>
            {name}
          </Link>
        </p>
      </div>
      {change ? (
        <>
          <ChangeSummary change={change} since />
          <Link className={`button ${change.flag === "open" ? "primary" : "plain"}`} href={reviewPath(change)}>
            {change.waiting ? "Review" : "Open"}
          </Link>
        </>
      ) : (
        <div className={state === "problem" ? "remark job-error" : "remark aside"}>
          {state === "working" ? <Loading label="Working on it" /> : (remark ?? "Waiting its turn")}
        </div>
      )}
    </li>
  );
}

function Delete({ id }: { id: string }) {
  const [, go] = useLocation();
  async function remove() {
    await api.DELETE("/api/watches/{watch_id}", at({ watch_id: id }));
    go("/changes/watches");
  }
  return (
    <FormDialog title="Delete the watch?" submit="Delete" danger action={remove}>
      <p>New scenes will no longer be checked. The maps and comparisons that it has made stay, without their flags.</p>
    </FormDialog>
  );
}
