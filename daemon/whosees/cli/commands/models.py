from pathlib import Path

import click

from whosees.cli.output import json_option, print_json, print_line


@click.command("models")
@click.argument("directory", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--again", is_flag=True, help="Install them even if they are there.")
@json_option
def command(directory: Path | None, again: bool, as_json: bool) -> None:
    """Fetch the word model and the image model, once.

    \b
    An interrupted download resumes. They are kept in WHOSEES_MODELS if that is set.
    DIRECTORY replaces the download: a copy of a model's repository, or the models
    directory of another computer. For example:
      whosees models
      whosees models ~/Downloads/potion-multilingual-128M
    """
    from whosees.cli.model_installation import install_models
    from whosees.models.registry import MODELS, describe_missing_model
    from whosees.system.home import Home

    models_directory, errors = Home.from_environment().models, []
    for result in install_models(models_directory, directory, force=again):
        if result.error:
            errors.append(result.error)
        elif not as_json:
            print_line(result.describe())
    if errors:
        raise type(errors[0])(errors[0].code, " ".join(error.message for error in errors))
    if as_json:
        entries = [
            {
                "name": model.title,
                "repository": model.repository,
                "download_size": model.download_size,
                "installed": model.is_installed(models_directory),
                "supported": model.is_supported(),
                "directory": str(model.get_directory(models_directory)),
            }
            for model in MODELS
        ]
        print_json({"models": entries})
        return
    for model in MODELS:
        if model.is_supported() and not model.is_installed(models_directory):
            print_line(describe_missing_model(model, models_directory))
