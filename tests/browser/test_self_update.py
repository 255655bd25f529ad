"""The extension reloads itself once the daemon has updated its directory."""

from whosees.demo.browser import launch_browser
from whosees.desktop import extension
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.daemon_process import stop_daemon

LIST_BUILDS_SCRIPT = """return chrome.developerPrivate.getExtensionsInfo().then(
    (extensions) => extensions.filter(({state}) => state === "ENABLED").map(({version}) => version))"""


def test_an_outdated_extension_reloads_itself(home, monkeypatch):
    build_name = extension.write_extension_copy(home)
    directory = extension.get_extension_copy_directory(home)
    manifest_file = directory / "manifest.json"
    manifest_file.write_text(manifest_file.read_text().replace(build_name, "outdated"))
    monkeypatch.setattr(extension, "EXTENSION_DIRECTORY", directory)
    try:
        with launch_browser(CHROMIUM, home, headless=True) as tab:
            # Loading an unpacked extension needs Developer mode, and so does reloading it.
            tab.open_url("chrome://extensions")
            tab.run_script(
                "return chrome.developerPrivate.updateProfileConfiguration({inDeveloperMode: true})"
            )
            assert "outdated" in tab.run_script(LIST_BUILDS_SCRIPT)
            tab.open_url(tab.dashboard)
            tab.send_extension_message("call", path="/v1/status", request={})
            tab.open_url("chrome://extensions")
            tab.wait_until(lambda: build_name in tab.run_script(LIST_BUILDS_SCRIPT), "the reload")
    finally:
        stop_daemon(home)
