"""Fixtures and Hypothesis settings for all tests."""

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from tests.support.service import Service, run_daemon
from whosees.cli.main import main
from whosees.desktop.daemon_process import stop_daemon
from whosees.store.store import Store
from whosees.system.home import Home

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def home(tmp_path):
    """A `Home` in an empty temporary directory."""
    return Home.from_root(tmp_path / "home")


@pytest.fixture
def service(home):
    """An in-process `Service` over a new store in `home`."""
    with Store(home) as store:
        yield Service.from_store(store)


@pytest.fixture
def daemon(home):
    """A `Service` over HTTP to a daemon subprocess that serves `home`."""
    with run_daemon(home) as service:
        yield service


@pytest.fixture(scope="module")
def shared_daemon(tmp_path_factory):
    """Like `daemon`, but started once for a module, in a home of its own."""
    with run_daemon(Home.from_root(tmp_path_factory.mktemp("home"))) as service:
        yield service


@pytest.fixture
def cli(home):
    """A function that runs a command in-process, with no interpreter start-up, and returns its `Result`."""

    def run_command(*arguments, home=home, input=None):
        environment = {"WHOSEES_HOME": str(home.root)}
        return CliRunner().invoke(main, list(map(str, arguments)), input, environment, catch_exceptions=False)

    yield run_command
    stop_daemon(home)
