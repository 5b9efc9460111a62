import { Binoculars, GitCompareArrows, TriangleAlert } from "lucide-react";
import { Link, useParams } from "wouter";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { Page } from "../../ui/Page";
import { CompareDialog } from "./CompareDialog";
import { ComparisonsTab } from "./ComparisonsTab";
import { ResultPage } from "./ResultPage";
import { SeriesTab } from "./SeriesTab";
import { useFlagged } from "./useFlagged";
import { WatchDialog } from "./WatchDialog";
import { WatchesTab } from "./WatchesTab";
import { WatchPage } from "./WatchPage";

const COMPARISONS = {
  key: "comparisons",
  label: "Comparisons",
  lead: "Find what changed between two dates, and check each find by eye. Only you see these.",
  Content: ComparisonsTab,
};
const TABS = [
  COMPARISONS,
  {
    key: "watches",
    label: "Watches",
    lead: "A watch maps each new scene of an area, and flags it when more has changed than you allow.",
    Content: WatchesTab,
  },
  { key: "series", label: "Over time", lead: "The hectares of each class, date by date.", Content: SeriesTab },
];

export default function ChangesPage() {
  const { tab, id } = useParams();
  if (id && tab === "review") return <ResultPage key={id} id={id} />;
  if (id && tab === "watches") return <WatchPage key={id} id={id} />;
  return <Overview current={TABS.find(({ key }) => key === tab) ?? COMPARISONS} />;
}

function Overview({ current }: { current: typeof COMPARISONS }) {
  const { open } = useDialog();
  const troubled = !!useFlagged()?.troubled;
  const actions = (
    <div className="actions">
      <Button icon={Binoculars} onClick={() => open(<WatchDialog />)}>
        Watch an area
      </Button>
      <Button look="primary" icon={GitCompareArrows} onClick={() => open(<CompareDialog />)}>
        Compare two dates
      </Button>
    </div>
  );
  return (
    <div className="changes">
      <Page title="Changes" lead={current.lead} actions={actions}>
        <section className="card catalogue">
          <nav className="tabs" aria-label="Ways to follow change">
            {TABS.map(({ key, label }) => (
              <Link key={key} href={`/changes/${key}`} aria-current={key === current.key ? "page" : undefined}>
                {label}{" "}
                {key === "watches" && troubled && (
                  <TriangleAlert className="cautioned" role="img" aria-label="needs you" />
                )}
              </Link>
            ))}
          </nav>
          <current.Content />
        </section>
      </Page>
    </div>
  );
}
