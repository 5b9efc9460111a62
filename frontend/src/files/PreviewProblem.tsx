import type { Preview } from "../api/schema";
import { Notice } from "../ui/Notice";
import { Failure } from "../ui/states";

type Seen = { error: Error | null; retry(): void; preview?: Pick<Preview, "problem" | "questions">; working: boolean };

/** Why the files cannot be added yet. What an answer can settle is only a warning. */
export function PreviewProblem({ seen: { error, retry, preview, working } }: { seen: Seen }) {
  if (error) return <Failure error={error} retry={retry} />;
  if (working || !preview?.problem) return null;
  return <Notice tone={preview.questions.some(({ needed }) => needed) ? "warning" : "error"}>{preview.problem}</Notice>;
}
