import {
  CircleUser,
  Database,
  FlaskConical,
  History,
  LogOut,
  type LucideIcon,
  Map as MapIcon,
  TriangleAlert,
  Upload,
  Users,
} from "lucide-react";
import { lazy, type ReactNode, useEffect } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { SIGNED_OUT, setVisit } from "./api/cache";
import { api } from "./api/client";
import { useUsers } from "./api/queries";
import type { User } from "./api/schema";
import { useJobWatch } from "./jobs/useJobs";
import { AccountPage } from "./pages/account/AccountPage";
import { PeoplePage } from "./pages/account/PeoplePage";
import { useFlagged } from "./pages/changes/useFlagged";
import { DataPage } from "./pages/data/DataPage";
import { UploadPage } from "./pages/upload/UploadPage";
import { sentence } from "./text/format";
import { Boundary } from "./ui/Boundary";
import { IconButton } from "./ui/Button";
import { DialogHost } from "./ui/Dialog";
import { Brand } from "./ui/marks";
import { useAction } from "./ui/useAction";

const MapPage = lazy(() => import("./pages/map/MapPage"));
const StudioPage = lazy(() => import("./pages/studio/StudioPage"));
const PlacePage = lazy(() => import("./pages/place/PlacePage"));
const SamplePage = lazy(() => import("./pages/sample/SamplePage"));
const ChangesPage = lazy(() => import("./pages/changes/ChangesPage"));
const ExperimentsPage = lazy(() => import("./pages/experiments/ExperimentsPage"));

export function Shell({ user }: { user: User }) {
  const section = useLocation()[0].split("/")[1] ?? "";
  const isAdmin = user.role === "admin";
  const waiting = useUsers(isAdmin).data?.filter(({ status }) => status === "waiting").length;
  const running = useJobWatch();
  const flagged = useFlagged();
  const signOut = useAction(async () => {
    await api.POST("/api/auth/sign-out");
    setVisit(SIGNED_OUT);
    // Without telling the router, which would draw the pages once more and so ask for their data.
    history.replaceState(null, "", "#/sign-in");
  });
  useEffect(() => {
    document.title = `${sentence(section)} · sarcover`;
    return () => {
      document.title = "sarcover";
    };
  }, [section]);
  return (
    <DialogHost>
      <header className="top">
        <Brand />
        <nav aria-label="Pages">
          <Tab to="map" icon={MapIcon} label="Map" />
          <Tab to="data" icon={Database} label="Data" count={running} counts="jobs under way" />
          <Tab to="changes" icon={History} label="Changes" count={flagged?.count} counts="flagged">
            {!!flagged?.troubled && <TriangleAlert className="troubled" role="img" aria-label="A watch needs you" />}
          </Tab>
          <Tab to="experiments" icon={FlaskConical} label="Experiments" />
          <Tab to="upload" icon={Upload} label="Upload" />
          {isAdmin && <Tab to="people" icon={Users} label="People" count={waiting} counts="waiting" />}
          <Tab to="account" icon={CircleUser} label="Account" />
        </nav>
        <span className="who">{user.name}</span>
        <IconButton icon={LogOut} label="Sign out" onClick={() => signOut.mutate()} />
      </header>
      <main>
        <Boundary key={section}>
          <Switch>
            <Route path="/map/:kind?/:id?" component={MapPage} />
            <Route path="/data/:tab?" component={DataPage} />
            <Route path="/place/:id" component={PlacePage} />
            <Route path="/studio/:id" component={StudioPage} />
            <Route path="/sample/:id" component={SamplePage} />
            <Route path="/changes/:tab?/:id?" component={ChangesPage} />
            <Route path="/experiments/:id?" component={ExperimentsPage} />
            <Route path="/account">{() => <AccountPage user={user} />}</Route>
            {isAdmin && <Route path="/people">{() => <PeoplePage me={user} />}</Route>}
            <Route path="/upload" />
            <Redirect to="/map" replace />
          </Switch>
        </Boundary>
        {/* It stays mounted, so that a long upload goes on while the user looks at other pages. */}
        <UploadPage shown={section === "upload"} />
      </main>
    </DialogHost>
  );
}

type TabProps = { to: string; icon: LucideIcon; label: string; count?: number; counts?: string; children?: ReactNode };

function Tab({ to, icon: Icon, label, count, counts, children }: TabProps) {
  const [path] = useLocation();
  return (
    <Link href={`/${to}`} aria-current={path.startsWith(`/${to}`) ? "page" : undefined}>
      <Icon />
      {label}
      {!!count && (
        <span className="count">
          {count}
          <span className="unseen"> {counts}</span>
        </span>
      )}
      {children}
    </Link>
  );
}
