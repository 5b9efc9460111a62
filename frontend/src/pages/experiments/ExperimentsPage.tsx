import { useEffect, useState } from "react";
import { navigate } from "wouter/use-hash-location";
import { useJobs } from "../../jobs/useJobs";
import { ExperimentList } from "./ExperimentList";
import { NewExperiment } from "./NewExperiment";
import { Results } from "./Results";

export default function ExperimentsPage({ params: { id } }: { params: { id?: string } }) {
  const [started, setStarted] = useState<string>();
  const jobs = useJobs().data?.items.filter(({ kind }) => kind === "experiment") ?? [];
  const finished = jobs.find((job) => job.id === started)?.experiment_id;
  useEffect(() => {
    if (!finished) return;
    setStarted(undefined);
    if (!id) navigate(`/experiments/${finished}`);
  }, [finished, id]);

  if (!id) return <ExperimentList jobs={jobs.filter(({ status }) => status !== "done" && status !== "cancelled")} />;
  if (id !== "new") return <Results key={id} id={id} />;
  return (
    <NewExperiment
      onStarted={(job) => {
        setStarted(job.id);
        navigate("/experiments");
      }}
    />
  );
}
