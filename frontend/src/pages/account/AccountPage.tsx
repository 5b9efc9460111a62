import { useState } from "react";
import { setVisit } from "../../api/cache";
import { api, body } from "../../api/client";
import { useAbout } from "../../api/queries";
import type { User } from "../../api/schema";
import { Form } from "../../ui/Form";
import { NewPasswordField, TextField } from "../../ui/fields";
import { Page } from "../../ui/Page";
import { toast } from "../../ui/Toasts";
import { Tokens } from "./Tokens";

export function AccountPage({ user }: { user: User }) {
  const [changes, setChanges] = useState(0);
  async function changePassword(typed: (name: string) => string) {
    const form = { current: typed("current"), password: typed("password") };
    setVisit(await body(api.PUT("/api/account/password", { body: form })));
    toast("Your password is saved.");
  }
  return (
    <Page slim title="Account" lead={`Signed in as ${user.name}${user.role === "admin" ? ", an administrator" : ""}.`}>
      <section className="card stack">
        <h2>Password</h2>
        {!user.has_password && <p>You came in by a link. Set a password to sign in again without one.</p>}
        <Form key={changes} submit="Save the password" action={changePassword} onDone={() => setChanges(changes + 1)}>
          <div className="columns">
            {user.has_password && (
              <TextField
                label="Current password"
                name="current"
                type="password"
                autoComplete="current-password"
                required
              />
            )}
            <NewPasswordField label="New password" />
          </div>
        </Form>
      </section>
      <Tokens />
      <p className="aside">sarcover {useAbout().version}</p>
    </Page>
  );
}
