import { ArrowLeft, Download, ExternalLink } from "lucide-react";
import { Link } from "wouter";
import { api, at } from "../../api/client";
import type { ChangeDetail } from "../../api/schema";
import { count, facts } from "../../text/format";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { Figures } from "../../ui/Figures";
import { Notes, Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { useAction } from "../../ui/useAction";
import { ChangeMap } from "./ChangeMap";
import { FromToTable, KindsTable } from "./ChangeTables";
import { DownloadsDialog } from "./DownloadsDialog";
import { PatchCard } from "./PatchCard";
import { PatchList } from "./PatchList";
import { useChange } from "./queries";
import { useQueue } from "./useQueue";
import { amount, inHectares, watchPath } from "./words";

export function ResultPage({ id }: { id: string }) {
  return (
    <div className="changes">
      <Loaded query={useChange(id)}>{(change) => <Result change={change} />}</Loaded>
    </div>
  );
}

function Result({ change }: { change: ChangeDetail }) {
  const { open } = useDialog();
  const queue = useQueue(change.id);
  const { confirmed, rejected, approximate, patches } = change;
  const reviewed = [
    {
      label: "Confirmed",
      value: amount(confirmed, approximate),
      help: `in ${count(confirmed.patches, "patch", "patches")}`,
    },
    {
      label: "Rejected",
      value: amount(rejected, approximate),
      help: `in ${count(rejected.patches, "patch", "patches")}`,
    },
  ];
  const actions = (
    <div className="actions">
      <Link className="button plain" href={change.watch_id ? watchPath(change.watch_id) : "/changes"}>
        <ArrowLeft /> {change.watch_id ? "The watch" : "All comparisons"}
      </Link>
      <Button icon={Download} onClick={() => open(<DownloadsDialog change={change} />)}>
        Downloads
      </Button>
      <a className="button primary" href={change.report} target="_blank" rel="noreferrer">
        <ExternalLink /> Open the report
      </a>
    </div>
  );
  const lead = facts(change.simulated && "Simulated data", `From “${change.before_name}” to “${change.after_name}”`);
  return (
    <Page title={change.name} lead={lead} actions={actions}>
      <FlagNotice change={change} />
      {change.caution && <Notice tone="warning">{change.caution}</Notice>}
      <Figures figures={[...change.figures, ...(patches ? reviewed : [])]} />
      {patches ? (
        <div className="review">
          <PatchCard change={change} queue={queue} />
          <PatchList change={change} queue={queue} />
        </div>
      ) : (
        <Notice tone="good">No change was found on the ground that could be compared.</Notice>
      )}
      <div className="findings">
        <ChangeMap change={change} queue={queue} />
        <section className="card stack" aria-label="What changed">
          <h2>What changed</h2>
          <KindsTable change={change} />
          <Notes notes={change.notes} open />
        </section>
      </div>
      {change.from_to && <FromToTable table={change.from_to} />}
    </Page>
  );
}

function FlagNotice({ change: { id, flag, watched_ha } }: { change: ChangeDetail }) {
  const dismiss = useAction((dismissed: boolean) =>
    api.PATCH("/api/changes/{change_id}", { ...at({ change_id: id }), body: { dismissed } }),
  );
  if (!flag) return null;
  const isOpen = flag === "open";
  return (
    <Notice tone={isOpen ? "warning" : "info"}>
      Your watch found {inHectares(watched_ha)} of change that counts, which is more than its threshold.{" "}
      {flag === "reviewed" ? (
        "You have reviewed all of it."
      ) : (
        <Button look="link" busy={dismiss.isPending} onClick={() => dismiss.mutate(isOpen)}>
          {isOpen ? "Dismiss the flag" : "Flag it again"}
        </Button>
      )}
    </Notice>
  );
}
