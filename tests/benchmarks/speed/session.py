"""One daemon on a store with a synthetic account, which all parts of the benchmark share."""

import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from tests.benchmarks.speed.accounts import SyntheticAccount
from tests.support.service import Service, run_daemon, run_whosees
from whosees.demo.site.app import serve_practice_site
from whosees.service.routes import dispatch_request
from whosees.store.batches import split_observation
from whosees.store.store import Store
from whosees.system.home import Home
from whosees_schema.audiences import SUGGEST_AUDIENCE, SuggestAudienceRequest
from whosees_schema.groups import SUGGEST_GROUPS, SuggestGroupsRequest
from whosees_schema.observation import OBSERVE


@dataclass
class Session:
    """`account` is the id of `synthetic` on the practice `site`. An `index` selects one of its records.

    `is_abridged` leaves out the longest commands.
    """

    home: Home
    daemon: Service
    site: object
    account: str
    synthetic: SyntheticAccount
    startup_ms: float
    is_abridged: bool

    def post(self, path, **body):
        """Return the response of the route `path` for the account, polling until it is ready."""
        while not (response := self.daemon.post(path, account=self.account, **body)).get("ready", True):
            pass
        return response

    def suggest_groups(self, index):
        self.daemon.call(SUGGEST_GROUPS, SuggestGroupsRequest(self.account, self.synthetic.friends[index]))

    def suggest_from_words(self, index):
        photo = replace(self.synthetic.photos[index], access=None, embedding=None, thumbnail=None)
        self.daemon.call(SUGGEST_AUDIENCE, SuggestAudienceRequest(self.account, photo))

    def suggest_from_image(self, index):
        photo = replace(self.synthetic.photos[index], access=None, tags=None, text=None, thumbnail=None)
        self.daemon.call(SUGGEST_AUDIENCE, SuggestAudienceRequest(self.account, photo))

    def run_command(self, *arguments, **options):
        """Run `whosees` with `arguments`, and raise if it fails. `options` go to `subprocess.run`."""
        result = run_whosees(self.home, *arguments, **options)
        assert not result.returncode, f"whosees {arguments} failed: {result.stderr}"

    def read_peak_memory(self):
        """Return a table cell with the daemon's peak resident memory so far."""
        status = Path(f"/proc/{self.daemon.process.pid}/status").read_text()
        return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e6:,.0f} MB"


@contextmanager
def start_session(synthetic, is_abridged):
    """Yield a `Session` on a new store with `synthetic`, whose daemon has answered no request yet."""
    with tempfile.TemporaryDirectory() as directory, serve_practice_site() as site:
        home, account = Home.from_root(Path(directory)), f"{site.host}/ada"
        with Store(home) as store:
            for observation in synthetic.build_observations(account):
                for batch in split_observation(observation):
                    dispatch_request(store, OBSERVE, batch)
        start_time = time.perf_counter()
        with run_daemon(home) as daemon:
            startup_ms = 1000 * (time.perf_counter() - start_time)
            yield Session(home, daemon, site, account, synthetic, startup_ms, is_abridged)
