import { useState } from "react";
import { Link } from "wouter";
import { api } from "../../api/client";
import { Form } from "../../ui/Form";
import { NewPasswordField, TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { Entry } from "./Entry";

export function AskForAccess() {
  const [sent, setSent] = useState(false);
  const ask = (typed: (name: string) => string) =>
    api.POST("/api/auth/request", {
      body: { name: typed("name"), password: typed("password"), reason: typed("reason") },
    });
  return (
    <Entry title="Ask for access">
      {sent ? (
        <Notice tone="good">Your request is waiting. You can sign in once an administrator has approved it.</Notice>
      ) : (
        <Form submit="Send the request" action={ask} onDone={() => setSent(true)}>
          <TextField label="Name" name="name" autoComplete="username" required autoFocus />
          <NewPasswordField />
          <TextField label="Message (optional)" name="reason" hint="Tell the administrator who you are." />
        </Form>
      )}
      <Link href="/sign-in">Back to signing in</Link>
    </Entry>
  );
}
