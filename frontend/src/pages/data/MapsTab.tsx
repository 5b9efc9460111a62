import { Layers } from "lucide-react";
import { Link } from "wouter";
import { useLayers } from "../../api/queries";
import type { Layer } from "../../api/schema";
import { mapPathOf } from "../../catalogue/entries";
import { count, day, facts } from "../../text/format";
import { Badge } from "../../ui/marks";
import { Empty } from "../../ui/states";
import { Filters } from "./Filters";
import { Listing } from "./Listing";
import { useSearch } from "./useSearch";

const COLUMNS = {
  Date: (layer: Layer) => <span className="number">{day(layer.date)}</span>,
  Kind: ({ kind }: Layer) => (kind === "map" ? <Badge tone="info">Map</Badge> : <Badge tone="good">Labels</Badge>),
};

export function MapsTab() {
  const search = useSearch();
  return (
    <>
      <Filters search={search} />
      <Listing
        label="Maps"
        page={useLayers(search.query)}
        search={search}
        name={(layer) => <Link href={mapPathOf(layer)}>{layer.name}</Link>}
        about={(layer) => facts(layer.area_code, count(layer.classes.length, "class", "classes"))}
        columns={COLUMNS}
        empty={
          <Empty icon={Layers} title="No maps yet">
            <p>Select a scene, press Classify and pick a model.</p>
          </Empty>
        }
      />
    </>
  );
}
