"""`segscore model`."""

from pathlib import Path
from typing import Annotated

import typer

from segscore.scoring.loading.cache import format_size, lock_cache, measure_directory
from segscore.scoring.loading.registry import MODELS, resolve_model_directory
from segscore_cli import options
from segscore_cli.messages import print_status
from segscore_cli.systems import require_systems_extra

app = typer.Typer(help="List, show, build, export, refit or clean up models.")


@app.callback(invoke_without_command=True)
def _run_default_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show_model()


@app.command("list")
def list_models() -> None:
    """List the shipped models, and say which of them are built on this machine."""
    from segscore.scoring.loading import bundles

    for name, purpose in MODELS.items():
        directory = resolve_model_directory(name)
        errors = map(bundles.find_integrity_error, bundles.list_bundle_paths(directory))
        state = "not built" if any(errors) else "ready"
        print(f"{name:<9} {state:<10} {purpose}")


@app.command("show")
def show_model(model: options.Model = None) -> None:
    """Describe the model, and say whether its bundle is built."""
    from segscore.scoring.loading import bundles
    from segscore.scoring.loading.base_model import list_member_directories
    from segscore.scoring.loading.manifest import Manifest
    from segscore.scoring.loading.small_models import read_small_models

    directory = resolve_model_directory(model)
    manifest = Manifest.read(directory)
    rows = [
        ("model", f"{manifest.name}:{manifest.digest}"),
        ("window", f"{manifest.shape.window_tokens} tokens"),
        ("languages", manifest.encoder.languages),
        ("fitted", ", ".join(read_small_models(directory)) or "none: run `segscore model refit`"),
        ("folder", str(directory)),
    ]
    for member in list_member_directories(directory):
        network, bundle = Manifest.read(member), bundles.get_bundle_path(member)
        part = f"first {network.shape.layers} layers" if network.shape.layers else "embeddings only"
        state = "not built yet: run `segscore model build`"
        if bundle.exists():
            state = (
                bundles.find_integrity_error(bundle, verify_checksums=True)
                or f"ready, {format_size(measure_directory(bundle))}"
            )
        rows += ("encoder", f"{network.encoder.name}, {part}"), ("bundle", f"{bundle} ({state})")
    for label, value in rows:
        print(f"{label:<10} {value}")


@app.command("build")
def build_bundle(model: options.Model = None) -> None:
    """Download the encoder and build the bundle now, or mend a damaged one."""
    from segscore.scoring.loading import bundles

    print(bundles.ensure_member_bundles(resolve_model_directory(model), verify_checksums=True)[-1])


@app.command("export")
def export_bundle(
    directory: Annotated[Path, typer.Argument(help="A new directory.")], model: options.Model = None
) -> None:
    """Copy the bundle to a directory that works as --model on a machine without a network."""
    from segscore.scoring.loading import bundles

    bundles.export_bundle(resolve_model_directory(model), directory)
    print_status(f"Exported. Use it with --model {directory}, or name it in SEGSCORE_MODEL.")


@app.command("clean")
def clean_cache(
    all_bundles: Annotated[
        bool, typer.Option("--all", help="Remove every bundle, also those in use.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    model: options.Model = None,
) -> None:
    """Remove downloads, and the bundles of earlier releases, from segscore's cache."""
    from segscore.scoring.loading.cleaning import list_removable_directories, remove_directory
    from segscore.scoring.loading.manifest import Manifest

    directories = [resolve_model_directory(name) for name in (*MODELS, model)]
    total = 0
    with lock_cache():
        kept_models = [] if all_bundles else directories
        for path in list_removable_directories(kept_models, all_bundles=all_bundles):
            size = measure_directory(path)
            if not dry_run:
                remove_directory(path)
            total += size
            print(f"{format_size(size):>7}  {path}")
    print_status(f"{'Would free' if dry_run else 'Freed'} {format_size(total)}.")
    for encoder in {Manifest.read(directory).encoder for directory in directories}:
        # A cached file's path is REPOSITORY/snapshots/REVISION/FILENAME.
        copies = filter(None, (file.find_in_hub_cache() for file in encoder.list_hub_files()))
        for repository in {path.parents[2] for path in copies}:
            print_status(f"Kept {repository}: delete it if no other program uses {encoder.name}.")


@app.command("refit")
def refit_model(
    data: options.Data,
    model: options.Model = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Fit the model's effort, grader, ranker and difficulty, and store them in its directory."""
    require_systems_extra()
    from segscore.scoring.scorer import Scorer
    from segscore_models.refitting import FITTERS, list_fittable_models, refit_small_model

    directory = resolve_model_directory(model)
    names = list_fittable_models(directory, data)
    for name in sorted(FITTERS.keys() - names):
        print_status(
            f"Skipping {name}: {data} must hold {', '.join(FITTERS[name].data_directories)}."
        )
    with Scorer(directory, device=device, threads=threads) as scorer:
        for name in names:
            refit_small_model(name, scorer, directory, data)
            print_status(f"Fitted {name}.")
