import { useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/client";

export const FLAGS_KEY = ["stored", "flags"];

/** How many flags the user's watches have open. */
export const useFlagged = (): number =>
  useQuery({ queryKey: FLAGS_KEY, queryFn: () => body(api.GET("/api/flags")), refetchInterval: 20_000 }).data?.count ??
  0;
