"""Loads the inputs of the audience recommenders from the store."""

from whosees.recommenders.audiences.context import SuggestionContext, create_context
from whosees.recommenders.exposure.labeled_photos import LabeledPhotos, build_labeled_photos
from whosees.service.polling import STEP_SECONDS, NotReadyError
from whosees.store.store import Store
from whosees.text.language_model import load_language_model
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT


def load_context(store: Store, account_id: str) -> SuggestionContext:
    """Return the context of `account_id`. That of GLOBAL_SETTINGS_ACCOUNT draws on no other account."""
    account, user = store.get_account(account_id), store.get_account(GLOBAL_SETTINGS_ACCOUNT)
    ids = [] if account_id == GLOBAL_SETTINGS_ACCOUNT else store.list_account_ids()
    other_accounts = [
        store.get_account(id_) for id_ in ids if id_ not in (account_id, GLOBAL_SETTINGS_ACCOUNT)
    ]
    return create_context(account, user, other_accounts, load_language_model(store.home.models), store.cache)


def require_labeled_photos(context: SuggestionContext) -> LabeledPhotos:
    """Return the labeled photos of `context`, or index photos for one step and raise NotReadyError."""
    if (photos := build_labeled_photos(context, STEP_SECONDS)) is None:
        raise NotReadyError
    return photos
