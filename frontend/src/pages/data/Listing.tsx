import type { UseQueryResult } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, SearchX } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { EntryMenu } from "../../catalogue/EntryMenu";
import type { Entry } from "../../catalogue/entries";
import { Flags } from "../../catalogue/Flags";
import { Sharing } from "../../catalogue/Sharing";
import { Thumbnail } from "../../catalogue/Thumbnail";
import { figure } from "../../text/format";
import { Button, IconButton } from "../../ui/Button";
import { Empty, Loaded } from "../../ui/states";
import { PAGE_SIZE, type Searching } from "./useSearch";
import type { Selection } from "./useSelection";

type Props<Item extends Entry> = {
  label: string;
  page: UseQueryResult<{ items: Item[]; total: number }>;
  search: Searching;
  name: (item: Item) => ReactNode;
  about: (item: Item) => string;
  columns: Record<string, (item: Item) => ReactNode>;
  empty: ReactNode;
  selection?: Selection<Item>;
};

/** One page of entries as a table, which becomes a list of cards on a narrow screen. */
export function Listing<Item extends Entry>(props: Props<Item>) {
  const { page, search } = props;
  const { query, setOffset } = search;
  const total = page.data?.total;
  useEffect(() => {
    // The last row of the last page has been deleted.
    if (total !== undefined && query.offset && query.offset >= total) setOffset(query.offset - PAGE_SIZE);
  }, [total, query.offset, setOffset]);
  const noMatch = (
    <Empty icon={SearchX} title="Nothing matches">
      <Button onClick={search.clear}>Clear the search</Button>
    </Empty>
  );
  return (
    <Loaded query={page}>
      {({ items, total }) => {
        if (!total) return search.narrowed ? noMatch : props.empty;
        return (
          <>
            <Table {...props} items={items} />
            <Paging offset={query.offset} total={total} onChange={setOffset} />
          </>
        );
      }}
    </Loaded>
  );
}

function Table<Item extends Entry>({ label, items, name, about, columns, selection }: Props<Item> & { items: Item[] }) {
  const tick = (some: Item[], text: string) =>
    selection && (
      <input
        type="checkbox"
        aria-label={text}
        checked={some.every(selection.has)}
        onChange={(event) => selection.set(some, event.target.checked)}
      />
    );
  return (
    <table className="listing" aria-label={label}>
      <thead>
        <tr>
          {selection && <th className="tick">{tick(items, "Select all on this page")}</th>}
          <th>Name</th>
          {Object.keys(columns).map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
          <th>Sharing</th>
          <th>
            <span className="unseen">Actions</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={item.id}>
            {selection && <td className="tick">{tick([item], `Select ${item.name}`)}</td>}
            <td className="name">
              <div className="named">
                <Thumbnail entry={item} />
                <div>
                  {name(item)}
                  <p className="aside">{about(item)}</p>
                  <span className="badges">
                    <Flags entry={item} />
                  </span>
                </div>
              </div>
            </td>
            {Object.entries(columns).map(([heading, cell]) => (
              <td key={heading}>{cell(item)}</td>
            ))}
            <td>
              <Sharing entry={item} />
            </td>
            <td className="more">
              <EntryMenu entry={item} onDeleted={() => selection?.set([item], false)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Paging({ offset, total, onChange }: { offset: number; total: number; onChange: (offset: number) => void }) {
  const end = Math.min(offset + PAGE_SIZE, total);
  return (
    <nav className="paging" aria-label="Pages of the table">
      <span className="aside" role="status">
        {figure(offset + 1)}–{figure(end)} of {figure(total)}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={!offset}
        onClick={() => onChange(offset - PAGE_SIZE)}
      />
      <IconButton icon={ChevronRight} label="Next page" disabled={end >= total} onClick={() => onChange(end)} />
    </nav>
  );
}
