import { Ban, KeyRound, ShieldCheck, UserCheck } from "lucide-react";
import { api, at, body } from "../../api/client";
import { useUsers } from "../../api/queries";
import type { User, UserChange } from "../../api/schema";
import { facts, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Copyable } from "../../ui/Copyable";
import { Dialog, useDialog } from "../../ui/Dialog";
import { Menu } from "../../ui/Menu";
import { Badge } from "../../ui/marks";
import { Page } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { useAction } from "../../ui/useAction";

const useChange = ({ id }: User) =>
  useAction((change: UserChange) => api.PATCH("/api/users/{user_id}", { ...at({ user_id: id }), body: change }));

export function PeoplePage({ me }: { me: User }) {
  return (
    <Page slim title="People" lead="Anyone can ask for access on the sign-in page. You decide who gets it.">
      <Loaded query={useUsers()}>
        {(users) => {
          const waiting = users.filter((user) => user.status === "waiting");
          const members = users.filter((user) => user.status !== "waiting");
          return (
            <>
              <section className="card stack">
                <h2>Waiting for approval</h2>
                <ul className="rows">
                  {!waiting.length && <li className="aside">Nobody is waiting.</li>}
                  {waiting.map((user) => (
                    <Applicant key={user.id} user={user} />
                  ))}
                </ul>
              </section>
              <section className="card stack">
                <h2>Members</h2>
                <ul className="rows">
                  {members.map((user) => (
                    <Member key={user.id} user={user} isMe={user.id === me.id} />
                  ))}
                </ul>
              </section>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Person({ user }: { user: User }) {
  return (
    <>
      <span className="avatar" aria-hidden>
        {[...user.name][0]}
      </span>
      <div>
        <strong>{user.name}</strong>
        <p className="aside">{facts(user.reason, moment(user.created))}</p>
      </div>
    </>
  );
}

function Applicant({ user }: { user: User }) {
  const change = useChange(user);
  const decline = useAction(() => api.DELETE("/api/users/{user_id}", at({ user_id: user.id })));
  return (
    <li>
      <Person user={user} />
      <span className="actions">
        <Button aria-label={`Decline ${user.name}`} onClick={() => decline.mutate()}>
          Decline
        </Button>
        <Button look="primary" aria-label={`Approve ${user.name}`} onClick={() => change.mutate({ status: "active" })}>
          Approve
        </Button>
      </span>
    </li>
  );
}

function Member({ user, isMe }: { user: User; isMe: boolean }) {
  const { open } = useDialog();
  const change = useChange(user);
  const [isAdmin, isActive] = [user.role === "admin", user.status === "active"];
  const reset = useAction(async () => {
    const { path } = await body(api.POST("/api/users/{user_id}/reset", at({ user_id: user.id })));
    open(
      <Dialog title="Reset a password">
        <p>Give this link to {user.name}, and to nobody else. It works once.</p>
        <Copyable label="Link" text={location.origin + path} />
      </Dialog>,
    );
  });
  return (
    <li>
      <Person user={user} />
      {isAdmin && <Badge tone="info">Administrator</Badge>}
      {!isActive && <Badge tone="warning">Disabled</Badge>}
      {isMe ? (
        <Badge>You</Badge>
      ) : (
        <Menu label={`Manage ${user.name}`}>
          <Button icon={KeyRound} onClick={() => reset.mutate()}>
            Reset the password
          </Button>
          <Button icon={ShieldCheck} onClick={() => change.mutate({ role: isAdmin ? "member" : "admin" })}>
            {isAdmin ? "Make an ordinary member" : "Make an administrator"}
          </Button>
          <Button
            icon={isActive ? Ban : UserCheck}
            onClick={() => change.mutate({ status: isActive ? "disabled" : "active" })}
          >
            {isActive ? "Disable the account" : "Enable the account"}
          </Button>
        </Menu>
      )}
    </li>
  );
}
