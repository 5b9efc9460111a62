import { useMutation } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { toast } from "./Toasts";

/** A change made by one press, which has no form to show its failure in. */
export function useAction<Input = void>(action: (input: Input) => Promise<unknown>) {
  return useMutation({ mutationFn: action, onSettled: refresh, onError: (error) => toast(error.message, "error") });
}
