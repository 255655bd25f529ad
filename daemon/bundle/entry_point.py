"""The script of the bundle's executable."""

from whosees.cli.bundle_entry import run_bundle

run_bundle()
