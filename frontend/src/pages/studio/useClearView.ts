import { useEffect } from "react";
import { useBench } from "./bench";

/** While the user is `judging` some ground, the prediction is hidden and the labels are faint, so that it shows. */
export function useClearView(judging: boolean) {
  const { countJudges } = useBench().display;
  useEffect(() => {
    if (!judging) return;
    countJudges((judges) => judges + 1);
    return () => countJudges((judges) => judges - 1);
  }, [judging, countJudges]);
}
