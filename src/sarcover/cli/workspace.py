"""The verbs of the web workspace: `demo`, `serve`, `label`, `worker` and `admin`."""

import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from sarcover.cli.options import LABELS, OVERWRITE, SCENE, SERVING, WORK, take
from sarcover.cli.registry import Folder, Output, app, verb
from sarcover.core.text import printable, text_table
from sarcover.workspace.limits import LEASE_S

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome

HOME = Path("sarcover-workspace")
Home = Annotated[
    Path, Option("--workspace", metavar="DIR", envvar="SARCOVER_WORKSPACE", help="The workspace's folder.")
]
User = Annotated[str, Argument(metavar="NAME")]

admin = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Back up and restore a workspace, and let users in."
)
app.add_typer(admin, name="admin")


@verb(SERVING, WORK, OVERWRITE)
def demo(
    output: Folder = Path("sarcover-demo"),
    no_serve: Annotated[bool, Option("--no-serve", help="Exit when the map and the report are written.")] = False,
    **given: Any,
) -> "Outcome | None":
    """Map a simulated town, and serve a workspace that holds it."""
    from sarcover.tasks.demo import Demo, run

    options = {"output": output, "seed": given["seed"] or 0, "overwrite": given["overwrite"]}
    if no_serve:
        return run(Demo(**options))
    from sarcover.web import serving
    from sarcover.workspace.demo import fill

    with serving.listen(settings := serving.Serving(**take(given, SERVING))) as listener:
        outcome = run(request := Demo(bare_report=output / "model.html", **options))
        announce = _announcer(given, "Open this link to sign in. It works once:", outcome)
        serving.serve(
            output / "workspace", settings, listener, announce, lambda home: fill(home, request, outcome.data)
        )
    return None


@verb(SERVING)
def serve(
    workspace: Home = HOME,
    no_worker: Annotated[bool, Option("--no-worker", help="Leave all jobs to `sarcover worker`.")] = False,
    **given: Any,
) -> None:
    """Serve the web workspace, with a worker for its jobs."""
    from sarcover.web import serving

    with serving.listen(settings := serving.Serving(worker=not no_worker, **take(given, SERVING))) as listener:
        announce = _announcer(given, "Open this link to create the administrator. It works once:")
        serving.serve(workspace, settings, listener, announce)


@verb(SERVING, SCENE, LABELS)
def label(
    scene: Annotated[Path, Argument(metavar="SCENE")],
    labels: Annotated[Path | None, Option(metavar="FILE", help="Labels to start from.")] = None,
    workspace: Annotated[
        Path | None, Option(metavar="DIR", help="Where the work is kept. By default SCENE.studio, in this folder.")
    ] = None,
    **given: Any,
) -> None:
    """Label a scene in the browser, with no account to set up."""
    from sarcover.io.raster_file import existing
    from sarcover.web import serving
    from sarcover.workspace.local import Local, bring

    local = Local(
        scene=existing(scene), labels=labels, scene_options=take(given, SCENE), label_options=take(given, LABELS)
    )
    with serving.listen(settings := serving.Serving(**take(given, SERVING))) as listener:
        folder = workspace or Path(f"{scene.stem}.studio")
        announce = _announcer(given, f"Every edit is saved in {folder}. Open this link, which works once:")
        serving.serve(folder, settings, listener, announce, lambda home: bring(home, local))


@verb()
def worker(
    workspace: Home = HOME,
    lease: Annotated[
        float, Option(metavar="SECONDS", min=2, help="How long after this worker dies another takes its jobs.")
    ] = LEASE_S,
    **given: Any,
) -> None:
    """Run a workspace's jobs, beside its server."""
    from sarcover.web import serving

    text = json.dumps({"workspace": str(workspace)}) if given["as_json"] else f"Working for {workspace}. Ctrl-C stops."
    serving.work(workspace, lambda: typer.echo(printable(text)), lease)


@verb(OVERWRITE, group=admin)
def backup(output: Output, workspace: Home = HOME, **given: Any) -> "Outcome":
    """Copy a workspace into one file. It may be in use."""
    from sarcover.workspace.backup import back_up
    from sarcover.workspace.home import Workspace

    with closing(Workspace(workspace)) as home:
        files = back_up(home, output, given["overwrite"])
    return _outcome({"output": str(output), "files": files}, f"Wrote {output}, with {files:,} files.")


@verb(group=admin)
def restore(file: Annotated[Path, Argument(metavar="BACKUP")], workspace: Home = HOME, **given: Any) -> "Outcome":
    """Make a new workspace from a backup."""
    from sarcover.workspace.backup import restore

    restore(file, workspace)
    return _outcome({"workspace": str(workspace)}, f"Restored {workspace}.")


@verb(group=admin)
def users(workspace: Home = HOME, **given: Any) -> "Outcome":
    """List the accounts."""
    from sarcover.workspace.accounts import everyone
    from sarcover.workspace.home import Workspace

    with closing(Workspace(workspace)) as home, home.reading() as db:
        rows = [{"name": user.name, "role": user.role, "status": user.status} for user in everyone(db)]
    return _outcome({"users": rows}, text_table(["Name", "Role", "Status"], [list(row.values()) for row in rows]))


@verb(group=admin)
def reset(name: User, workspace: Home = HOME, **given: Any) -> "Outcome":
    """End a user's password, sessions and tokens, and print a link that sets a new password."""
    from sarcover.workspace.accounts import require_named, start_reset
    from sarcover.workspace.home import Workspace

    with closing(Workspace(workspace)) as home, home.writing() as db:
        path = start_reset(db, require_named(db, name))
    return _outcome({"path": path}, f"Add this to the server's address. It works once:\n{path}")


def _outcome(data: dict[str, Any], text: str) -> "Outcome":
    from sarcover.tasks.request import Outcome

    return Outcome(data, text)


def _announcer(
    given: dict[str, Any], invitation: str, before: "Outcome | None" = None
) -> Callable[[str, str | None], None]:
    def announce(address: str, link: str | None) -> None:
        data, lines = (before.data, [before.text, ""]) if before else ({}, [])
        lines += [f"Serving at {address}. Ctrl-C stops.", *([invitation, link] if link else [])]
        as_json = json.dumps(data | {"url": address, "link": link})
        typer.echo(as_json if given["as_json"] else printable("\n" * bool(before) + "\n".join(lines)))

    return announce
