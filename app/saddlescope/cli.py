"""The `saddlescope` command."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import cast, get_args

import click

from saddlescope.api.exports import Format, export
from saddlescope.api.links import from_link
from saddlescope.errors import InputError
from saddlescope.scene import Scene, parse_json, read
from saddlescope.text import language


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--host", default="127.0.0.1", envvar="SADDLESCOPE_HOST", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), envvar="PORT", help="[default: 8000, or a free one]")
@click.option("--workers", type=click.IntRange(1), default=1, envvar="SADDLESCOPE_WORKERS", show_default=True)
@click.option("--no-browser", is_flag=True, help="Don't open the page.")
@click.version_option(package_name="saddlescope")
@click.pass_context
def main(context: click.Context, host: str, port: int | None, workers: int, no_browser: bool) -> None:
    """Serve the page that shows error surfaces, their critical points, and optimizers on them."""
    if context.invoked_subcommand:
        return
    from saddlescope.web.server import listen, serve  # exporting needs no web server

    try:
        listener = listen(host, port)
    except OSError as error:
        raise click.ClickException(f"Can't listen on {host}, port {port}: {error.strerror}") from None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again once it has shut down
    with suppress(KeyboardInterrupt):
        serve(listener, workers, not no_browser)


@main.command("export")
@click.argument("link")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
def export_command(link: str, output: Path) -> None:
    """Write the scene of LINK, or of a scene file, as .csv, .json, .html or .py."""
    kind = output.suffix.lower().removeprefix(".")
    if kind not in get_args(Format):
        raise click.BadParameter(f"must end in .{', .'.join(get_args(Format))}", param_hint="--output")
    if "=" not in link and not link.lower().endswith(".json"):
        raise click.BadParameter(
            "is neither a link, such as '?f=himmelblau', nor a .json scene file", param_hint="LINK"
        )
    try:
        scene = from_link(link) if "=" in link else read(Scene, parse_json(Path(link).read_text("utf-8-sig")))
        language.set(scene.lang or "en")
        output.write_bytes(export(scene, cast(Format, kind)))
    except (InputError, OSError, UnicodeError) as error:
        raise click.ClickException(str(error)) from None
