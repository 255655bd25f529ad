"""Installs the registry's models, for `whosees models`, `whosees setup` and `whosees demo`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from whosees.errors import BadInputError, WhoseesError
from whosees.models.install import has_model_files, install_model
from whosees.models.registry import LEGACY_MODEL_FILE, MODELS, TEXT_MODEL, describe_missing_model
from whosees.models.spec import ModelSpec


class InstallResult(NamedTuple):
    """`error` is None if `model` is now installed in `directory`, or is skipped as unsupported."""

    model: ModelSpec
    directory: Path
    error: WhoseesError | None

    def describe(self) -> str:
        """Return the outcome as a sentence for the user."""
        if not self.model.is_supported():
            return describe_missing_model(self.model, self.directory.parent)
        return self.error.message if self.error else f"The {self.model.title} is in {self.directory}."


def install_models(
    models_directory: Path, source_directory: Path | None = None, *, force: bool = False
) -> Iterator[InstallResult]:
    """Install each model into `models_directory` and yield its result. A failure does not stop the next.

    With `source_directory`, the models that it holds are installed from it, and nothing is downloaded.
    An installed model is replaced only if `force` is true. Each download is announced on stderr.
    """
    for model in _select_models(source_directory):
        if not model.is_supported():
            yield InstallResult(model, model.get_directory(models_directory), None)
            continue
        if not source_directory and (force or not model.is_installed(models_directory)):
            click.echo(f"Downloading {model.describe_download()}.", err=True)
        try:
            directory = install_model(model, models_directory, source_directory=source_directory, force=force)
        except WhoseesError as error:
            yield InstallResult(model, model.get_directory(models_directory), error)
            continue
        if model is TEXT_MODEL:
            (models_directory / LEGACY_MODEL_FILE).unlink(missing_ok=True)
        yield InstallResult(model, directory, None)


def _select_models(source_directory: Path | None) -> list[ModelSpec]:
    models = [model for model in MODELS if not source_directory or has_model_files(model, source_directory)]
    if not models:
        repositories = " or ".join(model.repository for model in MODELS)
        raise BadInputError(
            "not_a_model",
            f"{source_directory} holds no model. It must be a complete copy of {repositories}, "
            "or the models directory of another installation of this version.",
        )
    return models
