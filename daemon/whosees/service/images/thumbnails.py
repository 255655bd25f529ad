"""The setting that turns thumbnails off."""

from whosees.service.forgetting import remove_deleted_traces
from whosees.store.store import Store
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT


def should_store_thumbnails(store: Store) -> bool:
    """Return whether the user's settings in `store` allow storing thumbnails."""
    return store.get_account(GLOBAL_SETTINGS_ACCOUNT).settings.thumbnails is not False


def erase_thumbnails(store: Store) -> None:
    """Erase every thumbnail from `store`, from its copies and from the free pages of its file."""
    store.delete_copies()
    store.delete_thumbnails()
    remove_deleted_traces(store)
