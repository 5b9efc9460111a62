import { Notice } from "../ui/Notice";
import { Failure } from "../ui/states";
import type { Previewing } from "./usePreview";

/** Why the files cannot be added yet. What an answer can settle is only a warning. */
export function PreviewProblem({ seen: { error, retry, preview, working } }: { seen: Previewing }) {
  if (error) return <Failure error={error} retry={retry} />;
  if (working || !preview?.problem) return null;
  return <Notice tone={preview.questions.some(({ needed }) => needed) ? "warning" : "error"}>{preview.problem}</Notice>;
}
