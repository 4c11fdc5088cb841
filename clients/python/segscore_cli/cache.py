"""`segscore cache`."""

import typer

from segscore.scoring.loading.cache import format_size
from segscore_cli.messages import print_status

app = typer.Typer(help="Show or clear the cache of results.")


def _measure_cache() -> int:
    from segscore.scoring.caching.store import list_cache_files

    return sum(path.stat().st_size for path in list_cache_files())


@app.callback(invoke_without_command=True)
def _run_default_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show_cache()


@app.command("show")
def show_cache() -> None:
    """Show where the cache is, and its size."""
    from segscore.scoring.caching import store

    print(f"database  {store.get_database_path()}")
    print(f"secret    {store.get_secret_path()}")
    print(f"size      {format_size(_measure_cache())} of {format_size(store.MAX_CACHE_BYTES)}")


@app.command("clear")
def clear_cache() -> None:
    """Delete all cached results. Models and the indexes of memories stay."""
    from segscore.scoring.caching import store

    size = _measure_cache()
    store.clear_cache()
    print_status(f"Freed {format_size(size)}.")
