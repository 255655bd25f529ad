"""Uninstalls whosees. Only its own files are removed, by name: WHOSEES_HOME may be any directory."""

import shutil
from contextlib import suppress

from whosees.desktop import autostart
from whosees.desktop.browsers import unregister_hosts
from whosees.desktop.daemon_process import get_upgrade_lock, stop_daemon
from whosees.desktop.extension import get_extension_copy_directory
from whosees.desktop.pairing_files import list_pairing_files
from whosees.desktop.setup_page import get_setup_page_path
from whosees.models.registry import remove_models
from whosees.store.database import list_copies
from whosees.store.store import lock_store
from whosees.system.home import Home, delete_file
from whosees.system.key import delete_key


def remove_setup(home: Home) -> None:
    """Stop the daemon of `home`, and remove all that setup and the daemon wrote. The store is kept."""
    # First, so that no browser starts the daemon again.
    unregister_hosts(home)
    if not home.root:
        autostart.remove_autostart(home)
    stop_daemon(home)
    # Wait for running commands before deleting their lock file.
    with lock_store(home, 30):
        pass
    for file in (
        home.persistent_pairing_file,
        *list_pairing_files(home),
        get_setup_page_path(home),
        get_upgrade_lock(home),
        home.log_file,
        home.daemon_lock,
        home.store_lock,
    ):
        delete_file(file)
    with suppress(FileNotFoundError):
        shutil.rmtree(get_extension_copy_directory(home))
    # Other installations may share the WHOSEES_MODELS directory.
    if not home.has_shared_models:
        remove_models(home.models)
    _remove_empty_directories(home)


def delete_data(home: Home) -> None:
    """Delete the store of `home`, its copies and its key."""
    store = home.store_file
    with lock_store(home, 30):
        for file in (*list_copies(store), store.with_name(f"{store.name}-wal"), store):
            file.unlink(missing_ok=True)
        delete_key(home)
    home.store_lock.unlink(missing_ok=True)
    _remove_empty_directories(home)


def _remove_empty_directories(home: Home) -> None:
    directories = [home.data, home.config, home.state, *([] if home.has_shared_models else [home.models])]
    for directory in (*directories, *(path.parent for path in directories if path.parent.name == "whosees")):
        with suppress(OSError):
            directory.rmdir()
