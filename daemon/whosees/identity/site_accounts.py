"""Relates a site's host to the user's accounts."""

from collections.abc import Iterable

from whosees.identity.reconcile import get_unclaimed_account_id

# The domains of the sites that cannot be self-hosted.
SITE_DOMAINS: dict[str, list[str]] = {
    "facebook": ["facebook.com"],
    "flickr": ["flickr.com"],
    "google-photos": ["photos.google.com"],
    "linkedin": ["linkedin.com"],
    "instagram": ["instagram.com"],
    "x": ["x.com", "twitter.com"],
    "contacts": [],
}
# The user part of the account of a site that has neither an adapter nor an import.
_UNKNOWN_USER = "me"


def find_hosted_site(host: str) -> str | None:
    """Return the name of the site in `SITE_DOMAINS` to which `host` belongs, if any."""
    dotted_host = f".{host.partition(':')[0]}"
    return next(
        (
            site
            for site, domains in SITE_DOMAINS.items()
            if any(dotted_host.endswith(f".{domain}") for domain in domains)
        ),
        None,
    )


def list_host_accounts(host: str, account_ids: Iterable[str]) -> list[str]:
    """Return those of `account_ids` that are on the site at `host`."""
    site, canonical_host = find_hosted_site(host), _get_canonical_host(host)
    return [
        id_
        for id_ in account_ids
        if _get_canonical_host(id_.partition("/")[0]) == canonical_host
        or (site and id_ == get_unclaimed_account_id(site))
    ]


def build_host_account_id(host: str) -> str:
    """Return the id of the account that holds the user's choices on `host`, where their name is unknown."""
    return f"{_get_canonical_host(host)}/{_UNKNOWN_USER}"


def _get_canonical_host(host: str) -> str:
    site = find_hosted_site(host)
    return SITE_DOMAINS[site][0] if site else host.removeprefix("www.")
