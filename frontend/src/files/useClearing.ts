import { useEffect, useEffectEvent, useRef } from "react";
import type { Slot } from "./useUploads";

/** Deletes a dialog's uploads when it closes, unless a job that was passed to `handOver` has them or used them up. */
export function useClearing(...slots: Slot[]) {
  const handedOver = useRef(false);
  const clear = useEffectEvent(() => {
    if (!handedOver.current) for (const transfer of slots.flatMap((slot) => slot.transfers)) transfer.discard();
  });
  useEffect(() => () => clear(), []);
  return function handOver<Done>(job: Promise<Done>): Promise<Done> {
    handedOver.current = true;
    job.catch(() => (handedOver.current = false));
    return job;
  };
}
