import TileLayer from "ol/layer/Tile";
import XYZ from "ol/source/XYZ";
import { useMemo, useState } from "react";
import { useAbout } from "../api/queries";
import { useOnMap } from "./context";
import { outlineLayer } from "./outline";

/** The operator's base map, over an outline map that shows wherever its tiles do not come. */
export function Backdrop() {
  const base = useAbout().base_map;
  const [failing, setFailing] = useState(false);
  const tiles = useMemo(() => {
    if (!base) return null;
    const source = new XYZ({ url: base.url, maxZoom: 19 });
    source.on("tileloaderror", () => setFailing(true));
    source.on("tileloadend", () => setFailing(false));
    return new TileLayer({ source, zIndex: -1 });
  }, [base]);
  useOnMap(useMemo(outlineLayer, []));
  useOnMap(tiles);
  const outlines = `${failing ? "The base map cannot be reached. " : ""}Outlines: Natural Earth`;
  return <p className="credit">{base && !failing ? base.credit : outlines}</p>;
}
