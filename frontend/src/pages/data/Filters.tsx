import { ListFilter } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useFacets } from "../../api/queries";
import { POLARISATIONS, RADAR_BANDS } from "../../text/radar";
import { Button } from "../../ui/Button";
import { optionsOf, SelectField, TextField } from "../../ui/fields";
import type { Searching } from "./useSearch";

const ANY = ["", "Any"] as const;
const OWNERS = [["", "Anyone"], ...optionsOf({ me: "Me", others: "Other users" })] as const;
const ORDERS = [["", "Last added"], ...optionsOf({ date: "Date", name: "Name" })] as const;

export function Filters({ search, children }: { search: Searching; children?: ReactNode }) {
  const { filters, filter } = search;
  const [open, setOpen] = useState(false);
  const codes = useFacets().data?.area_codes.filter(Boolean) ?? [];
  const set = Object.keys(filters).filter((key) => key !== "text" && key !== "order").length;
  return (
    <search className="filters">
      <div className="toolbar">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search by name or area code"
          maxLength={200}
          value={filters.text ?? ""}
          onChange={(event) => filter({ text: event.target.value })}
        />
        <Button icon={ListFilter} aria-expanded={open} onClick={() => setOpen(!open)}>
          Filters{set > 0 && ` (${set})`}
        </Button>
        {children}
      </div>
      {open && (
        <div className="filter-fields">
          <SelectField
            label="Area code"
            value={filters.area_code ?? ""}
            options={[ANY, ...codes.map((code) => [code, code] as const)]}
            onChange={(area_code) => filter({ area_code })}
          />
          {(["since", "until"] as const).map((end) => (
            <TextField
              key={end}
              label={end === "since" ? "From" : "Until"}
              type="date"
              max="9999-12-31"
              value={filters[end] ?? ""}
              onChange={(event) => filter({ [end]: event.target.value })}
            />
          ))}
          <SelectField
            label="Radar band"
            value={filters.radar_band ?? ""}
            options={[ANY, ...optionsOf(RADAR_BANDS)]}
            onChange={(band) => filter({ radar_band: band || null })}
          />
          <SelectField
            label="Polarisation"
            value={filters.polarisation ?? ""}
            options={[ANY, ...optionsOf(POLARISATIONS)]}
            onChange={(value) => filter({ polarisation: value || null })}
          />
          <SelectField
            label="Owner"
            value={filters.owner ?? ""}
            options={OWNERS}
            onChange={(owner) => filter({ owner: owner || undefined })}
          />
          <SelectField
            label="Sort by"
            value={filters.order ?? ""}
            options={ORDERS}
            onChange={(order) => filter({ order: order || undefined })}
          />
          <Button disabled={!search.narrowed} onClick={search.clear}>
            Clear
          </Button>
        </div>
      )}
    </search>
  );
}
