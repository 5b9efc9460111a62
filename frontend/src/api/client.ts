import createClient from "openapi-fetch";
import { currentVisit, SIGNED_OUT, setVisit } from "./cache";
import { Refusal } from "./refusal";
import type { Problem, paths } from "./schema";

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    const csrf = currentVisit()?.csrf;
    if (csrf && request.method !== "GET") request.headers.set("X-CSRF-Token", csrf);
  },
  async onResponse({ response, schemaPath }) {
    if (response.ok) return;
    if (response.status === 401 && !schemaPath.startsWith("/api/auth/")) {
      setVisit(SIGNED_OUT);
    }
    const problem: Partial<Problem> = await response.json().catch(() => ({}));
    throw new Refusal(response.status, problem.detail ?? `The server could not answer (${response.status}).`);
  },
  onError: ({ request }) =>
    request.signal.aborted ? undefined : new Refusal(0, "The server cannot be reached. Check your connection."),
});

/** The body of an answer. A refusal has been thrown by now. */
export async function body<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

export const at = <Path>(path: Path) => ({ params: { path } });
