import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "../api/cache";
import type { Job } from "../api/schema";
import { follow } from "./follow";

/** A job that one press starts. `running` is the job while it lasts, and `data` once it is done. */
export function useJob(start: () => Promise<{ data?: Job }>) {
  const [latest, setLatest] = useState<Job>();
  const job = useMutation({
    mutationFn: () => follow(start(), { onChange: setLatest }).finally(() => setLatest(undefined)),
    onSettled: refresh,
  });
  return { ...job, running: latest };
}
