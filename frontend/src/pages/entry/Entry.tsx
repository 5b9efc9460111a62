import type { ReactNode } from "react";
import { Brand } from "../../ui/marks";
import fields from "./fields.svg";

/** The frame of the pages that are seen before signing in. */
export function Entry({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="entry">
      <aside>
        <Brand />
        <img className="entry-art" src={fields} alt="" />
        <div>
          <p className="claim">Land-cover maps from radar images.</p>
          <p>Radar sees through cloud and at night. Upload a scene, and measure its water, forest and buildings.</p>
        </div>
      </aside>
      <section className="stack">
        <h1>{title}</h1>
        {children}
      </section>
    </main>
  );
}
