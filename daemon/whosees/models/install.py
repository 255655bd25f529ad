"""Installs a model: obtains its source files, verifies them, converts them and publishes the result."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from whosees.errors import BadInputError, UnavailableError, translate_os_error
from whosees.models.download import download_file
from whosees.models.spec import ModelSpec, SourceFile
from whosees.system.lock import acquire_file_lock

_COPY_CHUNK_BYTES = 2**20


def install_model(
    model: ModelSpec,
    models_directory: Path,
    *,
    source_directory: Path | None = None,
    force: bool = False,
    show_progress: bool = True,
) -> Path:
    """Install `model` under `models_directory`, unless it is installed and `force` is false.

    `source_directory` replaces the hub. It holds a copy of the model's repository, or is the models
    directory of another installation. `show_progress` draws a bar on stderr if that is a terminal.
    Returns the model's directory, which appears atomically. An interrupted download resumes on the next call.
    """
    model_directory = model.get_directory(models_directory)
    if model.is_installed(models_directory) and not force:
        return model_directory
    staging_directory = model.get_staging_directory(models_directory)
    input_directory, output_directory = staging_directory / "input", staging_directory / "output"
    busy_error = UnavailableError("model_busy", f"Another process is installing the {model.title}.")
    try:
        with acquire_file_lock(model.get_lock_file(models_directory), busy_error):
            shutil.rmtree(output_directory, ignore_errors=True)
            output_directory.mkdir(parents=True)
            if source_directory and model.is_installed(source_directory):
                for name in model.output_files:
                    shutil.copyfile(model.get_directory(source_directory) / name, output_directory / name)
            else:
                input_directory.mkdir(exist_ok=True)
                _fetch_source_files(model, source_directory, input_directory, show_progress)
                model.convert(input_directory, output_directory)
            _move_old_model(model, model_directory, staging_directory / "old")
            output_directory.replace(model_directory)
            shutil.rmtree(staging_directory)
    except OSError as error:
        raise translate_os_error(
            OSError(error.errno, error.strerror, error.filename or model_directory)
        ) from error
    return model_directory


def _move_old_model(model: ModelSpec, model_directory: Path, target_directory: Path) -> None:
    """Renaming is atomic. On Windows, deleting would remove only the files that the daemon has not open."""
    shutil.rmtree(target_directory, ignore_errors=True)
    try:
        with suppress(FileNotFoundError):
            model_directory.rename(target_directory)
    except PermissionError as error:
        message = f"The {model.title} in {model_directory} is in use. Run `whosees stop`, then try again."
        raise UnavailableError("model_busy", message) from error


def has_model_files(model: ModelSpec, source_directory: Path) -> bool:
    """Return whether `source_directory` has files of the names and minimum sizes that `model` needs."""
    return model.is_installed(source_directory) or all(
        (path := source_directory / file.path).is_file() and path.stat().st_size >= file.offset + file.size
        for file in model.files
    )


def _fetch_source_files(
    model: ModelSpec, source_directory: Path | None, input_directory: Path, show_progress: bool
) -> None:
    with tqdm(
        desc=model.title,
        total=model.download_size,
        unit="B",
        unit_scale=True,
        disable=None if show_progress else True,
    ) as progress_bar:
        for file in model.files:
            output_path = input_directory / file.name
            if source_directory:
                _copy_byte_range(model, file, source_directory, output_path, progress_bar.update)
            else:
                download_file(model, file, output_path, progress_bar.update)
            _verify_checksum(model, file, output_path, source_directory)


def _copy_byte_range(
    model: ModelSpec,
    file: SourceFile,
    source_directory: Path,
    output_path: Path,
    report_progress: Callable[[int], object],
) -> None:
    if not (source_directory / file.path).is_file():
        raise BadInputError(
            "model_file_missing",
            f"{source_directory} has no {file.path}, which the {model.title} ({model.repository}) needs.",
        )
    with (source_directory / file.path).open("rb") as source, output_path.open("wb") as output:
        source.seek(file.offset)
        while chunk := source.read(min(_COPY_CHUNK_BYTES, file.size - output.tell())):
            report_progress(output.write(chunk))


def _verify_checksum(model: ModelSpec, file: SourceFile, path: Path, source_directory: Path | None) -> None:
    with path.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256:
            return
    path.unlink()
    mismatch = f"does not match the SHA-256 checksum of {model.repository} at revision {model.revision[:8]}"
    if source_directory:
        raise BadInputError("checksum_mismatch", f"{source_directory / file.path} {mismatch}.")
    raise UnavailableError(
        "checksum_mismatch",
        f"The download of {file.path} {mismatch}, and was deleted. Run `whosees models` again.",
    )
