import { Globe, MapPinOff, Satellite } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { refresh } from "../../api/cache";
import { useFacets } from "../../api/queries";
import { mapPathOf } from "../../catalogue/entries";
import { Flags } from "../../catalogue/Flags";
import { Thumbnail } from "../../catalogue/Thumbnail";
import { useMap, zoomTo } from "../../map/context";
import { day, facts, figure } from "../../text/format";
import { Button } from "../../ui/Button";
import { Badge } from "../../ui/marks";
import { Empty, Failure, Loading } from "../../ui/states";
import { useDebounced } from "../../ui/useDebounced";
import { DRAWN, type Site, type Time } from "./sites";
import { type Found, useSites } from "./useSites";

const LISTED = 40;

/** The sites in view, or those anywhere that match a search. */
export function SiteList({ found, time }: { found: Found; time: Time }) {
  const map = useMap();
  const everything = useFacets().data?.bounds;
  const [typed, setTyped] = useState("");
  const text = useDebounced(typed.trim());
  const matches = useSites({ text, ...time }, Boolean(text));
  const { sites, total, loading, error } = text ? matches : found;
  return (
    <>
      <input
        type="search"
        aria-label="Search all scenes"
        placeholder="Search all scenes"
        maxLength={200}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <div className="split">
        <h2>
          {text ? "Found" : "In view"} <span className="aside">{!loading && figure(total)}</span>
        </h2>
        {everything && (
          <Button look="link" icon={Globe} onClick={() => zoomTo(map, everything)}>
            Show all
          </Button>
        )}
      </div>
      {error ? <Failure error={error} retry={refresh} /> : loading && <Loading />}
      {!loading && !error && !total && <Nothing anyPlaced={Boolean(everything)} searching={Boolean(text)} />}
      {!text && total > DRAWN && <p className="aside">The newest {DRAWN} are drawn. Choose another to see it.</p>}
      {total > LISTED && (
        <p className="aside">
          Only the newest are listed and outlined. Zoom in, search or set a date to find the others.
        </p>
      )}
      <ul className="sites">
        {sites.slice(0, LISTED).map((site) => (
          <SiteLink key={site.head.id} site={site} />
        ))}
      </ul>
    </>
  );
}

function SiteLink({ site: { head, layers } }: { site: Site }) {
  const has = (kind: string) => layers.some((layer) => layer.kind === kind);
  return (
    <li>
      <Link className="named" href={mapPathOf(head)}>
        <Thumbnail entry={head} />
        <div>
          <strong>{head.name}</strong>
          <p className="aside">{facts(day(head.date), head.area_code, !head.mine && `from ${head.owner}`)}</p>
          <span className="badges">
            {has("labels") && <Badge tone="good">Labelled</Badge>}
            {has("map") && <Badge tone="info">Classified</Badge>}
            <Flags entry={head} />
          </span>
        </div>
      </Link>
    </li>
  );
}

function Nothing({ anyPlaced, searching }: { anyPlaced: boolean; searching: boolean }) {
  if (searching) return <Empty icon={MapPinOff} title="Nothing matches" />;
  if (anyPlaced) {
    return (
      <Empty icon={MapPinOff} title="No scenes here">
        <p>Move the map, or try a later date.</p>
      </Empty>
    );
  }
  return (
    <Empty icon={Satellite} title="Nothing on the map yet">
      <p>
        Your scenes show here, with those that others share. Any that have no position yet are under{" "}
        <Link href="/data">Data</Link>.
      </p>
      <Link className="button primary" href="/upload">
        Upload a scene
      </Link>
    </Empty>
  );
}
