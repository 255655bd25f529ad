"""The description of a pretrained model, and its location in the models directory."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from whosees.errors import UnavailableError


@dataclass(frozen=True)
class SourceFile:
    """`size` bytes from `offset` of the file at `path` in a hub repository, and the SHA-256 of those bytes.

    `name` is the local file name under which the conversion step finds them.
    """

    name: str
    path: str
    size: int
    sha256: str
    offset: int = 0


@dataclass(frozen=True)
class ModelSpec:
    """A pretrained model at a pinned revision.

    `convert(source_directory, output_directory)` reads `files` by their names and writes `output_files`.
    Increment `format_version` when its output changes, so that an older conversion is not loaded.
    `title` and `purpose` are shown to the user. `revision` is a commit hash of `repository`.
    `runtime_module` names the library that runs the model, if some platforms have no build of it.
    """

    name: str
    title: str
    purpose: str
    license: str
    repository: str
    revision: str
    files: tuple[SourceFile, ...]
    convert: Callable[[Path, Path], None]
    output_files: tuple[str, ...]
    format_version: int = 1
    runtime_module: str | None = None

    @property
    def download_size(self) -> int:
        """The number of bytes that an installation downloads."""
        return sum(file.size for file in self.files)

    def describe_download(self) -> str:
        """Return the title, download size and purpose, as a phrase for the user."""
        return f"the {self.title} ({self.download_size / 1e6:,.0f} MB), which {self.purpose}"

    @property
    def version(self) -> str:
        """Identifies the converted model. Embeddings of different versions are not comparable."""
        return f"{self.name}-{self.revision[:8]}-v{self.format_version}"

    def get_directory(self, models_directory: Path) -> Path:
        """Return the subdirectory of `models_directory` for the converted model. It may not exist."""
        return models_directory / self.version

    def get_staging_directory(self, models_directory: Path) -> Path:
        """Return the subdirectory of `models_directory` for an unfinished download and conversion."""
        return models_directory / f"{self.version}.partial"

    def get_lock_file(self, models_directory: Path) -> Path:
        """Return the file in `models_directory` that is locked during an installation."""
        return models_directory / f"{self.name}.lock"

    def is_supported(self) -> bool:
        """Return whether this installation has the library that runs the model, without importing it."""
        return self.runtime_module is None or find_spec(self.runtime_module) is not None

    def is_installed(self, models_directory: Path) -> bool:
        """Return whether `models_directory` holds every output file of this version."""
        return all((self.get_directory(models_directory) / name).is_file() for name in self.output_files)

    def require_directory(self, models_directory: Path) -> Path:
        """Return the model's subdirectory of `models_directory`; raise `UnavailableError` if absent."""
        if not self.is_installed(models_directory):
            raise UnavailableError("no_model", f"The {self.title} is not installed. Run `whosees models`.")
        return self.get_directory(models_directory)
