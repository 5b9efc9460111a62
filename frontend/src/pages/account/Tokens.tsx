import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, at, body } from "../../api/client";
import type { NewToken, Token } from "../../api/schema";
import { facts, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Copyable } from "../../ui/Copyable";
import { Dialog, useDialog } from "../../ui/Dialog";
import { Form, FormDialog } from "../../ui/Form";
import { optionsOf, SelectField, TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";

const SCOPES: Record<Token["scope"], string> = { tiles: "Only view map tiles", full: "Do all that you can" };

export function Tokens() {
  const { open } = useDialog();
  const tokens = useQuery({ queryKey: ["stored", "tokens"], queryFn: () => body(api.GET("/api/account/tokens")) });
  const revoke = (token: Token) =>
    open(
      <FormDialog
        title={`Revoke ${token.name}?`}
        submit="Revoke"
        danger
        action={() => api.DELETE("/api/account/tokens/{token_id}", at({ token_id: token.id }))}
      >
        <p>Whatever uses this token stops working at once.</p>
      </FormDialog>,
    );
  return (
    <section className="card stack">
      <div className="split">
        <h2>Tokens</h2>
        <Button icon={Plus} onClick={() => open(<NewTokenDialog />)}>
          New token
        </Button>
      </div>
      <p>A token lets a program, such as QGIS or a script, in without your password.</p>
      <Loaded query={tokens}>
        {(items) => (
          <ul className="rows">
            {!items.length && <li className="aside">You have no tokens.</li>}
            {items.map((token) => (
              <li key={token.id}>
                <div>
                  <strong>{token.name}</strong>
                  <p className="aside">{facts(SCOPES[token.scope], moment(token.created))}</p>
                </div>
                <Button aria-label={`Revoke ${token.name}`} onClick={() => revoke(token)}>
                  Revoke
                </Button>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}

function NewTokenDialog() {
  const { close } = useDialog();
  const [scope, setScope] = useState<Token["scope"]>("tiles");
  const [made, setMade] = useState<NewToken>();
  const create = async (typed: (name: string) => string) =>
    setMade(await body(api.POST("/api/account/tokens", { body: { name: typed("name"), scope } })));
  return (
    <Dialog title="New token">
      {made ? (
        <>
          <Copyable label="Your token" text={made.secret} />
          <Notice tone="warning">Copy it now, as it is not shown again. Keep it as secret as a password.</Notice>
        </>
      ) : (
        <Form submit="Create" action={create} onCancel={close}>
          <TextField label="What is it for?" name="name" required />
          <SelectField label="It may" value={scope} options={optionsOf(SCOPES)} onChange={setScope} />
        </Form>
      )}
    </Dialog>
  );
}
