import { useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/client";

export const FLAGS_KEY = ["stored", "flags"];

/** How many flags the user's watches have open, and how many of them need the user. */
export const useFlagged = () =>
  useQuery({ queryKey: FLAGS_KEY, queryFn: () => body(api.GET("/api/flags")), refetchInterval: 20_000 }).data;
