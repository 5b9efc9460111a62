import { Route, Switch } from "wouter";
import { useVisit } from "./api/queries";
import { AskForAccess } from "./pages/entry/AskForAccess";
import { ResetPassword, SetUp } from "./pages/entry/links";
import { SignIn } from "./pages/entry/SignIn";
import { Shell } from "./Shell";

export function App() {
  const { user } = useVisit();
  return (
    <Switch>
      <Route path="/setup/:secret">{({ secret }) => <SetUp secret={secret} />}</Route>
      <Route path="/reset/:secret">{({ secret }) => <ResetPassword secret={secret} />}</Route>
      {!user && <Route path="/ask" component={AskForAccess} />}
      <Route>{user ? <Shell key={user.id} user={user} /> : <SignIn />}</Route>
    </Switch>
  );
}
