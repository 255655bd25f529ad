"""The accounts in memory, with write-through to the encrypted database."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from itertools import chain
from typing import Self

import msgspec
from msgspec.structs import replace

from whosees.errors import UnavailableError
from whosees.i18n import create_text
from whosees.images.analyzer import ImageAnalyzer
from whosees.models.registry import IMAGE_MODEL
from whosees.store.account import Account, AccountMetadata
from whosees.store.cache import AccountCache
from whosees.store.database import (
    JOURNAL_KIND,
    PENDING_IMAGE_KIND,
    SYNC_KIND,
    THUMBNAIL_KIND,
    Database,
    Row,
    build_unused_copy_path,
    list_copies,
)
from whosees.store.dates import mark_future_dated
from whosees.store.formats import MIGRATIONS, Migration, StoredRow
from whosees.store.images import ImageWrite, PendingImage, Thumbnail, build_image_rows, compute_digest
from whosees.store.snapshots import AccountSnapshots
from whosees.system.home import Home
from whosees.system.key import Key, load_store_key
from whosees.system.lock import acquire_file_lock
from whosees_schema.observation import Friend, Group, Photo, RecordCounts


class Store:
    """The open store. It holds an inter-process lock, and is not thread-safe."""

    def __init__(
        self,
        home: Home,
        *,
        migrations: Sequence[Migration] = MIGRATIONS,
        find_key: Callable[[Home], Key] = load_store_key,
        wait_seconds: float = 0,
    ) -> None:
        """Open the store of `home` with the key from `find_key`, and apply the pending `migrations`.

        Raises UnavailableError if the lock is not acquired within `wait_seconds`.
        """
        self.home = home
        self._accounts: dict[str, Account] = {}
        self.cache = AccountCache()  # for what several accounts share
        self.snapshots = AccountSnapshots()
        with ExitStack() as exit_stack:
            exit_stack.enter_context(lock_store(home, wait_seconds))
            self.key = find_key(home)
            self.key_in = self.key.location
            database = Database(home.store_file, self.key.secret, migrations)
            self._database = exit_stack.enter_context(closing(database))
            self._account_ids = set(self.count_records())
            self.image_analyzer = exit_stack.enter_context(closing(ImageAnalyzer(home.models)))
            self._exit_stack = exit_stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def list_account_ids(self) -> list[str]:
        """Return the ids of the stored accounts, sorted."""
        return sorted(self._account_ids)

    def list_loaded_accounts(self) -> list[Account]:
        """Return the accounts that are in memory, for which `get_account` does not use the database."""
        return list(self._accounts.values())

    def fork(self) -> Self:
        """Return a store for another thread, with copies of the loaded accounts and with empty caches.

        It shares the database, which only one of the two may use at a time.
        """
        fork = copy.copy(self)
        fork._account_ids, fork.cache = set(self._account_ids), AccountCache()
        fork._accounts = {id_: account.copy() for id_, account in self._accounts.items()}
        fork.snapshots = AccountSnapshots()
        return fork

    def create_account_snapshot(self, account_id: str) -> None:
        """Move the account `account_id` with its cache to `snapshots`, and continue on a copy of it."""
        account = self.snapshots.retain_account(self.get_account(account_id))
        if account_id in self._account_ids:
            self._accounts[account_id] = account

    def get_suggestion_view(self) -> Self:
        """Return a store to read during this step, in which each of `snapshots` replaces its account."""
        if not self.snapshots:
            return self
        view = copy.copy(self)
        view._accounts = {
            id_: self.snapshots.accounts.get(id_) or self.get_account(id_) for id_ in self._account_ids
        }
        return view

    def adopt_fork(self, fork: Self) -> None:
        """Replace the accounts and caches of this store by those of `fork`."""
        self.invalidate_caches()
        self._account_ids, self._accounts, self.cache = fork._account_ids, fork._accounts, fork.cache

    def invalidate_caches(self) -> None:
        """Drop everything that was derived from records. One account's models depend on the others too."""
        self.cache.invalidate()
        self.snapshots.clear()
        for account in self._accounts.values():
            account.cache.invalidate()

    def count_records(self, *, include_gone: bool = True) -> dict[str, RecordCounts]:
        """Return the record counts by account id, without loading any record.

        `include_gone` also counts the records that were deleted on their site.
        """
        counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for account_id, kind, count in self._database.count_rows():
            counts[account_id][kind] = count
        for account_id, kind, count in [] if include_gone else self._database.count_rows(only_gone=True):
            counts[account_id][kind] -= count
        return {
            account_id: RecordCounts(*(counts_by_kind.get(kind, 0) for kind in ("friend", "group", "photo")))
            for account_id, counts_by_kind in counts.items()
        }

    def read_metadata(self, account_id: str) -> AccountMetadata:
        """Return the metadata of `account_id` from the database, without loading its records."""
        return next(iter(self._read_records(account_id, "about", AccountMetadata)), AccountMetadata())

    def get_account(self, account_id: str) -> Account:
        """Return the account `account_id`, loaded on first use. An unknown id gives an empty, unsaved
        account.
        """
        if account_id not in self._account_ids:
            return Account(account_id)
        if account_id not in self._accounts:
            friends, groups = (
                self._read_records(account_id, "friend", Friend),
                self._read_records(account_id, "group", Group),
            )
            photos = map(mark_future_dated, self._read_records(account_id, "photo", Photo))
            self._accounts[account_id] = Account(
                account_id, self.read_metadata(account_id), friends, groups, photos
            )
            self._replace_outdated_embeddings(self._accounts[account_id])
        return self._accounts[account_id]

    def update_account(
        self,
        account_id: str,
        mutate: Callable[[Account], None],
        images: Iterable[ImageWrite] = (),
        *,
        keeps_snapshot: bool = False,
        list_extra_rows: Callable[[], Iterable[Row]] = list,
    ) -> RecordCounts:
        """Call `mutate` on the account `account_id`, save the changes and return the changed record counts.

        Those `images` that a photo then references are saved in the same transaction, and so are
        the rows that `list_extra_rows` then returns.
        If `mutate` or the write raises, the account is rolled back.
        Unless `keeps_snapshot` is set, its snapshot is dropped, so that suggestions reflect the change.
        """
        account = self.get_account(account_id)
        old_metadata = account.metadata if account_id in self._account_ids else None
        try:
            mutate(account)
            image_rows = build_image_rows(account.photos, account.photos.list_replaced_records(), images)
            rows_by_table = [
                table.pop_unsaved_rows() for table in (account.friends, account.groups, account.photos)
            ]
            rows = [row for table_rows in rows_by_table for row in table_rows]
            if account.metadata != old_metadata:
                rows.append(Row("about", "", msgspec.json.encode(account.metadata)))
            self._database.write_rows(account_id, chain(rows, image_rows, list_extra_rows()))
        except BaseException:
            self._accounts.pop(account_id, None)
            raise
        self._account_ids.add(account_id)
        self._accounts[account_id] = account
        if not keeps_snapshot:
            self.snapshots.drop_account(account_id)
        return RecordCounts(*map(len, rows_by_table))

    def delete_account(self, account_id: str) -> None:
        """Delete the account `account_id` from the database and from memory."""
        self._database.delete_account(account_id)
        self._account_ids.discard(account_id)
        self.snapshots.drop_account(account_id)
        self._accounts.pop(account_id, None)

    def read_thumbnail(self, account_id: str, photo: Photo) -> bytes | None:
        """Return the thumbnail of the stored `photo` of `account_id`, or None if it has none."""
        if photo.embedding is None:
            return None
        return self._database.read_body(account_id, THUMBNAIL_KIND, compute_digest(photo.embedding))

    def delete_thumbnails(self) -> None:
        """Delete the thumbnails of every account."""
        self._database.delete_kind(THUMBNAIL_KIND)

    def measure_pending_images(self) -> tuple[int, int]:
        """Return the count of the images that wait for analysis, and their total size in bytes."""
        return self._database.measure_pending_images()

    def list_pending_images(self, limit: int) -> list[tuple[str, str]]:
        """Return (account id, digest) of the `limit` oldest pending images."""
        return self._database.list_pending_images(limit)

    def has_pending_image(self, account_id: str, digest: str | None) -> bool:
        """Return whether the image `digest` of `account_id` waits for analysis."""
        return digest is not None and self._database.has_row(account_id, PENDING_IMAGE_KIND, digest)

    def read_pending_image(self, account_id: str, digest: str) -> bytes | None:
        """Return the file of the image `digest` of `account_id`, or None if it is not pending."""
        return self._database.read_body(account_id, PENDING_IMAGE_KIND, digest)

    def iterate_images(self, account_id: str) -> Iterator[ImageWrite]:
        """Yield the thumbnails and pending images of `account_id`, without holding them in memory."""
        for photo in self.get_account(account_id).photos:
            if photo.embedding and (thumbnail := self.read_thumbnail(account_id, photo)):
                yield Thumbnail(photo.embedding, thumbnail)
            if photo.image_digest and (image := self.read_pending_image(account_id, photo.image_digest)):
                yield PendingImage(photo.image_digest, image)

    def read_sync_entries(self, account_id: str) -> dict[str, str]:
        """Return the entries of the sync checkpoint of `account_id` by key, oldest first."""
        bodies = self._database.read_bodies_by_id(account_id, SYNC_KIND)
        return {key: body.decode() for key, body in bodies.items()}

    def has_sync_entry(self, account_id: str, key: str) -> bool:
        """Return whether the sync checkpoint of `account_id` has the entry `key`."""
        return self._database.has_row(account_id, SYNC_KIND, key)

    def write_sync_entries(self, account_id: str, entries: Mapping[str, str | None]) -> None:
        """Apply `entries` to the sync checkpoint of `account_id` in one transaction. None deletes one."""
        if account_id not in self._account_ids:
            self.update_account(account_id, lambda _: None)
        rows = (Row(SYNC_KIND, key, None if text is None else text.encode()) for key, text in entries.items())
        self._database.write_rows(account_id, rows)

    def read_journal_row(self, account_id: str, key: str) -> bytes | None:
        """Return the row `key` of the import journal of `account_id`, or None if it is absent."""
        return self._database.read_body(account_id, JOURNAL_KIND, key)

    def read_journal_rows(self, account_id: str) -> dict[str, bytes]:
        """Return the rows of the import journal of `account_id` by key."""
        return self._database.read_bodies_by_id(account_id, JOURNAL_KIND)

    def truncate_journal(self) -> None:
        """Discard the old page versions in the write-ahead log."""
        self._database.truncate_journal()

    def delete_copies(self) -> None:
        """Delete every copy of the store file, including automatic backups and transfers."""
        for copy_path in list_copies(self.home.store_file):
            copy_path.unlink()

    def purge_deleted_data(self) -> None:
        """Remove the remains of deleted records from every cache, sync checkpoint and the database file."""
        self.invalidate_caches()
        try:
            self._database.delete_kind(SYNC_KIND)
            self._database.purge_deleted_rows()
        except UnavailableError as error:
            message = create_text("store_traces_remain", cause=error.message)
            raise UnavailableError(error.code, message) from error

    def verify_integrity(self) -> None:
        """Read the whole database, and raise UnavailableError if it is corrupt."""
        self._database.verify_integrity()

    def read_all_rows(self) -> list[StoredRow]:
        """Return every stored row in insertion order."""
        return self._database.read_all_rows()

    def iterate_rows(self) -> Iterator[StoredRow]:
        """Yield every stored row, without holding them in memory."""
        return self._database.iterate_rows()

    def replace_contents(self, rows: Iterable[StoredRow]) -> None:
        """Replace all stored data by `rows`, after saving an automatic backup of a non-empty store."""
        if self._account_ids:
            self._database.save_copy(build_unused_copy_path(self.home.store_file, "before-restore"))
        self._database.replace_contents(rows)
        self._accounts.clear()
        self._account_ids = set(self.count_records())

    def close(self) -> None:
        """Stop the image process, close the database and release the lock."""
        self._exit_stack.close()

    def _replace_outdated_embeddings(self, account: Account) -> None:
        """Drop the embeddings of another model version from `account`, and queue their thumbnails."""
        photos, images = [], []
        for photo in account.photos:
            if photo.embedding and photo.embedding_model != IMAGE_MODEL.version:
                digest = (
                    photo.image_digest if self.has_pending_image(account.id, photo.image_digest) else None
                )
                if not digest and (thumbnail := self.read_thumbnail(account.id, photo)):
                    images.append(PendingImage(digest := compute_digest(thumbnail), thumbnail))
                photos.append(replace(photo, embedding=None, embedding_model=None, image_digest=digest))

        def put_photos(account: Account) -> None:
            for photo in photos:
                account.photos.put(photo)

        if photos:
            self.update_account(account.id, put_photos, images)

    def _read_records[T](self, account_id: str, kind: str, record_type: type[T]) -> list[T]:
        decoder = msgspec.json.Decoder(record_type)
        # Unlike `map`, a Python loop lets other threads take the GIL.
        return [decoder.decode(body) for body in self._database.iterate_bodies(account_id, kind)]


def lock_store(home: Home, wait_seconds: float = 0) -> AbstractContextManager[None]:
    """Return a context manager that holds the store lock of `home`, waiting up to `wait_seconds` for it."""
    busy_error = UnavailableError("store_busy", create_text("store_in_use"))
    return acquire_file_lock(home.store_lock, busy_error, wait_seconds)
