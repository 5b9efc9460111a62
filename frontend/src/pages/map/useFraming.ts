import { containsCoordinate, getCenter, getWidth } from "ol/extent";
import { useEffect, useEffectEvent, useState } from "react";
import { useFacets } from "../../api/queries";
import { useMap, zoomTo } from "../../map/context";
import { extentOf } from "../../map/geometry";
import type { useChosenSite } from "./useSites";

const MARGIN = 0.13;

/** Starts on the chosen site or on all the data, and follows a choice that is out of sight. True once it has started. */
export function useFraming({ named, site, error }: ReturnType<typeof useChosenSite>): boolean {
  const map = useMap();
  const facets = useFacets();
  const [framed, setFramed] = useState(false);
  const known = named ? Boolean(site || error) : !facets.isPending;

  const frame = useEffectEvent((_siteId?: string) => {
    const bounds = site?.head.bounds ?? (framed ? null : facets.data?.bounds);
    setFramed(true);
    if (!bounds) return;
    const [wanted, view] = [extentOf(bounds), map.getView().calculateExtent()];
    const seen = containsCoordinate(view, getCenter(wanted)) || containsCoordinate(wanted, getCenter(view));
    if (!framed || !seen || getWidth(wanted) < getWidth(view) / 5) zoomTo(map, bounds, MARGIN);
  });
  useEffect(() => {
    if (known) frame(site?.head.id);
  }, [known, site?.head.id]);
  return framed;
}
