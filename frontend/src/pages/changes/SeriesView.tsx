import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/client";
import type { Series, SeriesDraft } from "../../api/schema";
import { follow } from "../../jobs/follow";
import { count, day, hectares } from "../../text/format";
import { SelectField } from "../../ui/fields";
import { Swatch } from "../../ui/marks";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { SeriesChart } from "./SeriesChart";
import { inHectares } from "./words";

export function SeriesView({ draft }: { draft: SeriesDraft }) {
  const [like_id = draft.like_id, setLike] = useState<string>();
  const body = { ...draft, like_id };
  const query = useQuery({
    queryKey: ["series", body],
    queryFn: ({ signal }) => follow(api.POST("/api/series", { body }), { signal }),
    gcTime: 0,
  });
  return (
    <Loaded query={query} label="Counting">
      {({ id, series }) =>
        series && (
          <>
            <div className="split series-head">
              <p>
                On the <strong>{inHectares(series.ground_ha, series.approximate)}</strong> that every date covers, from
                maps by {series.sources.find((source) => source.like_id === series.like_id)?.title}.
              </p>
              <a className="button plain" href={`/api/series/${id}/table.csv`} download>
                <Download /> Table (CSV)
              </a>
            </div>
            {series.sources.length > 1 && (
              <SelectField
                label="Maps by"
                hint="Models draw their classes differently, so their maps are never mixed."
                value={series.like_id}
                options={series.sources.map(({ like_id, title, dates }) => [
                  like_id,
                  `${title} (${count(dates, "date")})`,
                ])}
                onChange={setLike}
              />
            )}
            <SeriesChart key={series.like_id} series={series} />
            {series.left_out.length > 0 && (
              <Notice tone="warning">{["Left out:", ...series.left_out].join("\n")}</Notice>
            )}
            <Notice>{series.cautions.join(" ")}</Notice>
            <Table series={series} />
          </>
        )
      }
    </Loaded>
  );
}

function Table({ series: { classes, dates, approximate } }: { series: Series }) {
  return (
    <div className="sideways">
      <table className="numbers" aria-label="Hectares by date">
        <thead>
          <tr>
            <th>Hectares</th>
            {classes.map(({ name, colour }, column) => (
              <th key={column}>
                <span className="headed">
                  <Swatch colour={colour} /> {name}
                </span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {dates.toReversed().map(({ date, area_ha, maps }) => (
            <tr key={date}>
              <th scope="row" title={maps.join("\n")}>
                {day(date)} {maps.length > 1 && <small>{maps.length} maps joined</small>}
              </th>
              {area_ha.map((area, column) => (
                <td key={column}>{hectares(area, approximate)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
