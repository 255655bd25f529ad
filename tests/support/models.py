"""Placeholder files for tests that install a model but never load it."""


def create_placeholder_model(model, models_directory):
    model.get_directory(models_directory).mkdir(parents=True)
    for name in model.output_files:
        (model.get_directory(models_directory) / name).touch()
