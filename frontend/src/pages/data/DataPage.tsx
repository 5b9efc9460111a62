import { Upload } from "lucide-react";
import { Link, useParams } from "wouter";
import { JobsPanel } from "../../jobs/JobsPanel";
import { Page } from "../../ui/Page";
import { MapsTab } from "./MapsTab";
import { ModelsTab } from "./ModelsTab";
import { ScenesTab } from "./ScenesTab";
import { StudiesTab } from "./StudiesTab";
import { ZonesTab } from "./ZonesTab";

const SCENES = {
  key: "scenes",
  label: "Scenes",
  lead: "A scene is one image, or a stack of several. Select some to train a model on, to classify or to stack.",
  Content: ScenesTab,
};
const TABS = [
  SCENES,
  { key: "maps", label: "Maps", lead: "The land-cover maps that models have made, and labels.", Content: MapsTab },
  { key: "models", label: "Models", lead: "A model has learnt your classes, and maps new scenes.", Content: ModelsTab },
  {
    key: "zones",
    label: "Zones",
    lead: "Your polygons: inventories, context and areas to measure. Only you see them.",
    Content: ZonesTab,
  },
  { key: "studies", label: "Studies", lead: "Your leads and studies. Only you see them.", Content: StudiesTab },
];

export function DataPage() {
  const { tab } = useParams();
  const current = TABS.find(({ key }) => key === tab) ?? SCENES;
  const upload = (
    <Link className="button primary" href="/upload">
      <Upload /> Add scenes
    </Link>
  );
  return (
    <Page title="Data" lead={current.lead} actions={upload}>
      <div className="data">
        <section className="card catalogue">
          <nav className="tabs" aria-label="Kinds of data">
            {TABS.map(({ key, label }) => (
              <Link key={key} href={`/data/${key}`} aria-current={key === current.key ? "page" : undefined}>
                {label}
              </Link>
            ))}
          </nav>
          <current.Content />
        </section>
        <JobsPanel />
      </div>
    </Page>
  );
}
