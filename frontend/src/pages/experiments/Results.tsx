import { ArrowLeft, FileText } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { ExperimentContest, ExperimentResults } from "../../api/schema";
import { SelectField } from "../../ui/fields";
import { Notes, Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { ClassFigures } from "./ClassFigures";
import { Methods } from "./Methods";
import { Panes } from "./Panes";
import { useExperiment } from "./queries";
import { Ranking } from "./Ranking";

export function Results({ id }: { id: string }) {
  const query = useExperiment(id);
  if (query.data) return <Found experiment={query.data} />;
  return (
    <div className="page slim">
      <Loaded query={query}>{() => null}</Loaded>
    </div>
  );
}

function Found({ experiment }: { experiment: ExperimentResults }) {
  const { contests } = experiment;
  const [position, setPosition] = useState("0");
  const contest = contests[Number(position)];
  const actions = (
    <div className="actions">
      <Link href="/experiments" className="button plain">
        <ArrowLeft />
        All experiments
      </Link>
      <a href={experiment.report} className="button plain" target="_blank" rel="noreferrer">
        <FileText />
        Report
      </a>
    </div>
  );
  return (
    <div className="experiment">
      <Page title={experiment.name} lead={experiment.headline} actions={actions}>
        {experiment.simulated && (
          <Notice tone="warning">Simulated data. These figures say nothing about accuracy on real ground.</Notice>
        )}
        {contests.length > 1 && (
          <SelectField
            label="Ranking"
            hint="Runs with another legend, or on other ground, cannot be ranked against these."
            value={position}
            options={contests.map(({ title }, index) => [String(index), title] as const)}
            onChange={setPosition}
          />
        )}
        {contest && <Contest key={position} experiment={experiment} contest={contest} />}
        <Methods text={experiment.methods} />
        <Notes notes={experiment.notes} />
      </Page>
    </div>
  );
}

function Contest({ experiment, contest }: { experiment: ExperimentResults; contest: ExperimentContest }) {
  const [drawn, setDrawn] = useState(() => contest.runs.slice(0, 2).map(({ number }) => number));
  return (
    <>
      <section className="card stack" aria-label="Ranking of the runs">
        <div>
          <h2>Runs, best first</h2>
          <p className="aside">
            {experiment.split} {contest.unit === "patches" && "All figures count patches."}
          </p>
        </div>
        <Ranking experiment={experiment} contest={contest} drawn={drawn} onDrawn={setDrawn} />
        <ul className="cautions aside">
          {experiment.cautions.map((text) => (
            <li key={text}>{text}</li>
          ))}
        </ul>
      </section>
      <Panes runs={contest.runs} drawn={drawn} errorClasses={experiment.error_classes} />
      <ClassFigures contest={contest} columns={experiment.class_columns} />
    </>
  );
}
