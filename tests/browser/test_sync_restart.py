"""A sync across a restart of the browser."""

from tests.browser.dedicated_browser import assert_sync_resumes_after_restart
from tests.browser.replay import serve_replay_site
from tests.browser.sites.piwigo import Piwigo
from whosees.desktop.daemon_process import stop_daemon
from whosees.system.home import Home


def test_sync_resumes_after_browser_restart(tmp_path, request):
    home = Home.from_root(tmp_path)
    request.addfinalizer(lambda: stop_daemon(home))
    with serve_replay_site() as server:

        def create_site(tab):
            mock = Piwigo(tab, server)
            mock.seed_account(friend_count=4, photo_count=6)
            return mock

        assert_sync_resumes_after_restart(home, [server.host], create_site)
