"""The inputs of a suggestion: an account, the privacy profile, and evidence from cards and other accounts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import msgspec
import numpy as np

from whosees.estimators.audiences.decision import exceeds_cost_threshold
from whosees.estimators.audiences.photo_batch import Floats
from whosees.estimators.audiences.transfer import compute_topic_evidence, compute_topic_offsets
from whosees.features.card_matrix import CardMatrix
from whosees.features.photo_features import extract_photo_features
from whosees.features.photos import get_training_access, get_training_time
from whosees.policy.membership import MembershipIndex, get_membership_index
from whosees.policy.relationships import Relationships
from whosees.store.account import Account
from whosees.store.cache import AccountCache
from whosees.store.merge import merge_fields
from whosees.text.language_model import LanguageModel
from whosees.text.lexicon import Lexicon
from whosees.text.normalization import normalize_text
from whosees.text.similarity import PhraseComparer
from whosees_schema.access import OPERATIONS, Operation, SiteCapabilities
from whosees_schema.settings import Measure, Settings, Topic

# Defaults of the settings. `caution` is the cost of over-sharing relative to that of under-sharing.
DEFAULT_CAUTION = 4.0
# The default for the papers' methods, at which APPGen's topics of sensitivity 3 are public.
DEFAULT_PAPER_CAUTION = 3.0
DEFAULT_NEAREST_CARDS = 5
DEFAULT_MEASURE: Measure = "pirro-seco"
# The number of another account's latest photos that count as evidence. It bounds the cost of the fit.
_MAX_TRANSFER_PHOTO_COUNT = 500


@dataclass(frozen=True)
class SuggestionContext:
    """The inputs for `account`. `settings` are the global settings merged with the account's own."""

    account: Account
    settings: Settings
    lexicon: Lexicon
    card_matrix: CardMatrix
    cross_account_offsets: Floats  # (topics,) log-odds offsets from the user's other accounts
    has_other_accounts: bool

    @cached_property
    def caution(self) -> float:
        return self.settings.caution or DEFAULT_CAUTION

    @property
    def paper_caution(self) -> float:
        return self.settings.caution or DEFAULT_PAPER_CAUTION

    def can_be_public(self, restricted_probability: float) -> bool:
        """Return whether `restricted_probability` is low enough to suggest public, given `caution`."""
        return exceeds_cost_threshold(1 - restricted_probability, self.caution)

    def create_comparer(self, phrases: list[str]) -> PhraseComparer:
        """Return a comparer over `phrases` that uses the configured WordNet measure."""
        return PhraseComparer(phrases, self.lexicon.model, self.settings.measure or DEFAULT_MEASURE)

    @cached_property
    def site(self) -> SiteCapabilities:
        return self.account.expresses

    @cached_property
    def operations(self) -> list[Operation]:
        """The operations that the site has a setting for, `view` first."""
        return [operation for operation in OPERATIONS if operation in self.site.operations]

    @cached_property
    def membership(self) -> MembershipIndex:
        return get_membership_index(self.account)

    @cached_property
    def relationships(self) -> Relationships:
        membership, mapped_groups = self.membership, self.settings.relationships or {}
        return self.account.cache.get_or_compute(
            Relationships, (membership, mapped_groups), lambda: Relationships(membership, mapped_groups)
        )


def _build_lexicon(language_model: LanguageModel, topics: bytes) -> Lexicon:
    """Return the lexicon for the user's `topics`, which are JSON so that they can be a cache key."""
    user_topics = msgspec.json.decode(topics, type=dict[str, Topic])
    return Lexicon(language_model, {normalize_text(name): topic for name, topic in user_topics.items()})


def _build_empty_card_matrix(lexicon: Lexicon) -> CardMatrix:
    return CardMatrix({}, lexicon)


def _get_topic_evidence(account: Account, lexicon: Lexicon) -> Floats:
    def compute_evidence() -> Floats:
        labeled = [
            (photo, view) for photo in account.photos if (view := get_training_access(photo).get("view"))
        ]
        latest = sorted(labeled, key=lambda pair: get_training_time(pair[0]) if pair[0].posted_at else np.inf)
        latest = latest[-_MAX_TRANSFER_PHOTO_COUNT:]
        restricted = np.array(["public" not in rule.allow for _, rule in latest], bool)
        if not restricted.any():
            # An all-public account, perhaps on a site that offers nothing else, says nothing about topics.
            return np.zeros((2, len(lexicon.topic_names)))
        features = extract_photo_features([photo for photo, _ in latest], lexicon)
        return compute_topic_evidence(features.topics.astype(float), features.prior, restricted)

    return account.cache.get_or_compute(
        _get_topic_evidence, (account.photos.revision, lexicon), compute_evidence
    )


def create_context(
    account: Account,
    user: Account,
    other_accounts: Iterable[Account],
    language_model: LanguageModel,
    shared_cache: AccountCache,
) -> SuggestionContext:
    """Return the context of `account`, with topic evidence from `other_accounts`.

    `user` holds the global settings, which the account's own override. `shared_cache` keeps the lexicon,
    which all accounts use.
    """
    settings = merge_fields(user.settings, account.settings)
    get_lexicon = shared_cache.get_or_compute(Lexicon, None, lambda: lru_cache(2)(_build_lexicon))
    lexicon = get_lexicon(language_model, msgspec.json.encode(settings.topics or {}))
    if cards := settings.cards:
        card_matrix = user.cache.get_or_compute(
            CardMatrix, (cards, lexicon), lambda: CardMatrix(cards, lexicon)
        )
    else:
        get_empty_matrix = shared_cache.get_or_compute(
            CardMatrix, None, lambda: lru_cache(2)(_build_empty_card_matrix)
        )
        card_matrix = get_empty_matrix(lexicon)
    evidence = np.zeros((2, len(lexicon.topic_names)))
    other_accounts = list(other_accounts)
    for other_account in other_accounts:
        evidence += _get_topic_evidence(other_account, lexicon)
    return SuggestionContext(
        account, settings, lexicon, card_matrix, compute_topic_offsets(evidence), bool(other_accounts)
    )
