import type { Job } from "../api/schema";
import { useAction } from "../ui/useAction";
import { follow } from "./follow";

/** Runs a job that makes a file, and hands the file to the browser. */
export function useExport(start: () => Promise<{ data?: Job }>) {
  return useAction(async () => {
    const { download } = await follow(start());
    if (download) Object.assign(document.createElement("a"), { href: download, download: "" }).click();
  });
}
