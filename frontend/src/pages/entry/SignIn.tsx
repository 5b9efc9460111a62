import { Link, useLocation } from "wouter";
import { setVisit } from "../../api/cache";
import { api, body } from "../../api/client";
import { useVisit } from "../../api/queries";
import { Form } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { Entry } from "./Entry";

export function SignIn() {
  const { needs_setup } = useVisit();
  const [path] = useLocation();
  async function signIn(typed: (name: string) => string) {
    const form = { name: typed("name"), password: typed("password") };
    setVisit(await body(api.POST("/api/auth/sign-in", { body: form })));
  }
  return (
    <Entry title="Sign in">
      {path.endsWith("?expired") && <Notice tone="warning">That link has been used already, or is too old.</Notice>}
      {needs_setup && (
        <Notice>This workspace has no administrator yet. Open the link that was shown when the server started.</Notice>
      )}
      <Form submit="Sign in" action={signIn}>
        <TextField label="Name" name="name" autoComplete="username" required autoFocus />
        <TextField label="Password" name="password" type="password" autoComplete="current-password" required />
      </Form>
      <p>
        New here? <Link href="/ask">Ask for access</Link>
      </p>
      <p className="aside">Forgotten your password? An administrator can give you a link to set a new one.</p>
    </Entry>
  );
}
