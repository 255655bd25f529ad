"""Contracts of all commands: help examples, `--json`, completion and exit codes."""

import json
import re
import shlex
import shutil
import subprocess
import sysconfig
import zipfile
from pathlib import Path

import click
import pytest

from tests.support.sample_accounts import build_sample_account
from tests.support.service import ACCOUNT, ROOT, Service, build_environment
from whosees.cli.main import main
from whosees.store.store import Store

COMMAND_NAMES = main.list_commands(None)
# These print a script or run until terminated.
COMMANDS_WITHOUT_JSON = {"completion", "demo", "serve"}


def check_options(example):
    """Assert that the commands and options in the shell line `example` exist. Paths are not checked."""
    command, words = main, shlex.split(re.split(r' [|>#&]|\)"', example)[0])[1:]
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        name = words.pop(0)
        command = command.get_command(None, name)
        assert command, example
    context = click.Context(command, help_option_names=["-h", "--help"])
    _, extra, _ = command.make_parser(context).parse_args(words)
    assert not extra, example


@pytest.mark.parametrize("name", COMMAND_NAMES)
def test_help_has_examples_that_parse_and_offers_json(cli, name):
    command = main.get_command(None, name)
    assert cli(name, "--help").exit_code == 0
    examples = re.findall(rf"(?<!`)whosees {name}\b.*", command.help)
    assert examples
    for example in examples:
        check_options(example)
    if name not in COMMANDS_WITHOUT_JSON:
        commands = [command, *getattr(command, "commands", {}).values()]
        assert any("--json" in option.opts for entry in commands for option in entry.params)


def test_the_docs_name_every_command_and_their_examples_parse():
    reference = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMAND_NAMES if f"`{name}" not in reference] == []
    for page in ("commands", "data", "install"):
        examples = re.findall(
            r"^whosees [a-z].*",
            "\n".join(re.findall(r"(?s)```sh(.*?)```", (ROOT / f"docs/{page}.md").read_text())),
            re.M,
        )
        assert examples
        for example in examples:
            check_options(example)


def test_json_option_prints_only_json(cli, home):
    with Store(home) as store:
        Service.from_store(store).observe(**build_sample_account(20))
    for line in [
        *("status", "overview", "export", "pause", "resume", "forgotten", "stop", "search beach", "view-as"),
        *("audience beach", "audit", "backlog", "drafts", "misfiled", "clusters", "profile", "cards"),
        *("plans list", f"forget --account {ACCOUNT} --photo p0", "uninstall"),
    ]:
        result = cli(*line.split(), "--json")
        assert (result.exit_code, type(json.loads(result.stdout))) in [(0, dict), (0, list)], line


@pytest.mark.parametrize(
    ("line", "exit_code", "code"),
    [("forget", 2, "invalid"), ("pair", 3, "daemon_down"), ("forget --account nobody", 4, "no_such_account")],
)
def test_a_failure_has_its_exit_code_and_goes_to_standard_error(cli, line, exit_code, code):
    plain, as_json = cli(*line.split()), cli(*line.split(), "--json")
    assert (plain.exit_code, plain.stdout) == (as_json.exit_code, as_json.stdout) == (exit_code, "")
    error = json.loads(as_json.stderr)["error"]
    assert (error["code"], plain.stderr) == (code, f"Error: {error['message']}\n")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(("prefix", "expected"), [("unin", "uninstall"), ("forget --fr", "--friend")])
def test_bash_completes_commands_and_options(home, prefix, expected):
    program = shutil.which("whosees", path=sysconfig.get_path("scripts"))
    script = f"""eval "$("$0" completion bash)"
        COMP_WORDS=(whosees {prefix}) COMP_CWORD={len(prefix.split())}
        _whosees_completion "$0"; echo "${{COMPREPLY[@]}}" """
    result = subprocess.run(
        ["bash", "-c", script, program], env=build_environment(home), capture_output=True, text=True
    )
    assert result.stdout.split() == [expected], result.stderr


def test_package_is_reproducible_and_has_a_manifest_per_browser(cli, tmp_path):
    first, second = (json.loads(cli("package", tmp_path / name, "--json").stdout) for name in "ab")
    for store, background in {"chromium": "service_worker", "firefox": "scripts"}.items():
        assert Path(first[store]).read_bytes() == Path(second[store]).read_bytes()
        with zipfile.ZipFile(first[store]) as archive:
            manifest, names = json.loads(archive.read("manifest.json")), set(archive.namelist())
        assert "key" not in manifest
        assert manifest["background"].keys() == {background, "type"}
        assert set(re.findall(r'"([\w/]+\.(?:js|html|png))"', json.dumps(manifest))) <= names
        assert not [name for name in names if ".py" in name]


def test_the_docs_justify_each_permission():
    manifest = json.loads((ROOT / "extension/manifest.json").read_text())
    permissions = [
        entry for key, values in manifest.items() if key.endswith("permissions") for entry in values
    ]
    assert [
        entry for entry in permissions if f"| `{entry}`" not in (ROOT / "docs/privacy.md").read_text()
    ] == []
