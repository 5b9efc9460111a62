import type { ReactNode } from "react";

type Props = { title: string; lead: string; slim?: boolean; actions?: ReactNode; children: ReactNode };

export function Page({ title, lead, slim, actions, children }: Props) {
  return (
    <div className={slim ? "page slim" : "page"}>
      <header className="split">
        <div>
          <h1>{title}</h1>
          <p className="lead">{lead}</p>
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}
