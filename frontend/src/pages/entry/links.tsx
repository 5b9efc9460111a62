/** The pages that one-time links open. */
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { setVisit } from "../../api/cache";
import { api, body } from "../../api/client";
import type { Visit } from "../../api/schema";
import { Form } from "../../ui/Form";
import { NewPasswordField, TextField } from "../../ui/fields";
import { Entry } from "./Entry";

async function enter(call: Promise<{ data?: Visit }>) {
  setVisit(await body(call));
  navigate("/map", { replace: true });
}

export function SetUp({ secret }: { secret: string }) {
  const setUp = (typed: (name: string) => string) =>
    enter(api.POST("/api/auth/setup", { body: { secret, name: typed("name"), password: typed("password") } }));
  return (
    <Entry title="Set up your workspace">
      <p>You will be its administrator, and decide who else may join.</p>
      <Form submit="Create the account" action={setUp}>
        <TextField label="Name" name="name" autoComplete="username" required autoFocus />
        <NewPasswordField />
      </Form>
      <Link href="/sign-in">I have an account already</Link>
    </Entry>
  );
}

export function ResetPassword({ secret }: { secret: string }) {
  const reset = (typed: (name: string) => string) =>
    enter(api.POST("/api/auth/reset", { body: { secret, password: typed("password") } }));
  return (
    <Entry title="Choose a new password">
      <Form submit="Save and sign in" action={reset}>
        <NewPasswordField label="New password" />
      </Form>
      <Link href="/sign-in">Back to signing in</Link>
    </Entry>
  );
}
