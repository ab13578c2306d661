"""`chronotopic serve`: the site and its API."""

import socket
from functools import partial
from typing import Annotated

import typer

from chronotopic.cli.options import DEFAULT_DB, Db
from chronotopic.cli.startup import importing
from chronotopic.modeling.errors import InputError

Host = Annotated[
    str,
    typer.Option(metavar="ADDRESS", help="The address to listen on; 0.0.0.0 for every network."),
]
Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 picks a free one.")
]


def serve(
    db: Db = DEFAULT_DB,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    root_path: Annotated[
        str,
        typer.Option(
            metavar="PATH", help="The path under which a proxy shows the site, such as /archive."
        ),
    ] = "",
    withhold_text: Annotated[
        bool, typer.Option("--withhold-text", help="Show no article's text, not even a snippet.")
    ] = False,
    workers: Annotated[
        int, typer.Option(min=1, metavar="N", help="Processes; at most one a core.")
    ] = 1,
) -> None:
    """Serve an archive's site and API. A rebuild is followed without a restart."""
    run_site(db, host, port, root_path=root_path, withhold_text=withhold_text, workers=workers)


def run_site(
    db: str,
    host: str,
    port: int,
    *,
    root_path: str = "",
    withhold_text: bool = False,
    workers: int = 1,
) -> None:
    """Serve until interrupted. A missing archive or a busy port is refused before starting."""
    with importing():
        import uvicorn
        from uvicorn.supervisors import Multiprocess

        from chronotopic.app.main import create_app
        from chronotopic.modeling.storage.database import open_archive

    with open_archive(db) as snapshot:
        title = snapshot.archive.title
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port} ({error.strerror}); choose another --port or "
            "--host."
        ) from None
    config = uvicorn.Config(
        partial(create_app, db, root_path=root_path, withhold_text=withhold_text),
        factory=True,
        workers=workers,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_worker_healthcheck=60,  # On a busy machine, imports outlast the default of 5 s.
    )
    shown = f"[{host}]" if ":" in host else host
    print(f"Serving {title} at http://{shown}:{listener.getsockname()[1]}/", flush=True)
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        uvicorn.Server(config).run([listener])
