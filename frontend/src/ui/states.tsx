import type { UseQueryResult } from "@tanstack/react-query";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Notice } from "./Notice";

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <p className="loading" role="status">
      <LoaderCircle className="spin" />
      {label}…
    </p>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => void }) {
  return (
    <Notice tone="error">
      {error.message}{" "}
      <Button look="link" onClick={() => retry()}>
        Try again
      </Button>
    </Notice>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

type Props<T> = { query: UseQueryResult<T>; label?: string; children: (data: T) => ReactNode };

/** A query's answer, or that it is on its way, or why it failed. */
export function Loaded<T>({ query, label, children }: Props<T>) {
  if (query.error) return <Failure error={query.error} retry={query.refetch} />;
  return query.data === undefined ? <Loading label={label} /> : children(query.data);
}
