"""Reads the manual's pages, and runs their examples as a reader would.

docs/development.md says which kinds of code block there are.
"""

import difflib
import io
import json
import os
import re
import shlex
import subprocess
import textwrap
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from burstline import cli
from tests.support.proxy import Proxy, reply
from tests.support.sites import COMMAND, ROOT
from tools.references.commands import COMMANDS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
CLUSTER = "http://localhost:9200"
ELIDED = "[...]"

_SERVER = "http://127.0.0.1:8765"
_WEBHOOK = "https://hooks.example.com/bursts"
_WIDTH = 100


class Block(NamedTuple):
    info: str  # What follows the opening fence.
    text: str
    lines: slice  # Where its text lies in the page.


def tokens(page):
    return MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text(encoding="utf-8"))


def blocks(page):
    fences = (token for token in tokens(page) if token.type == "fence")
    return [Block(it.info, it.content, slice(it.map[0] + 1, it.map[1] - 1)) for it in fences]


def command_in(words):
    """The command that a line such as `kibana export --output x` names."""
    return COMMANDS.get(words[0]) or COMMANDS[" ".join(words[:2])]


def fits(shown, printed):
    """Exactly, but that `[...]` stands for lines or part of a line, and a long line may wrap."""
    pattern = ""
    for line in shown.splitlines():
        parts = map(re.escape, line.split(ELIDED))
        pattern += r"(?:.*\n)+?" if line.strip() == ELIDED else ".+?".join(parts) + r"[\n ]"
    tidy = "".join(f"{line.rstrip()}\n" for line in printed.splitlines())
    return re.fullmatch(pattern, tidy) is not None


def recorded(shown, printed):
    """What a page should show now. It keeps its elisions if each line has only changed a little."""
    lines = [
        part
        for line in printed.splitlines()
        for part in textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False)
        or [""]
    ]
    mended = [
        line if ELIDED in line else (difflib.get_close_matches(line, lines, 1) or [line])[0]
        for line in shown.splitlines()
    ]
    choices = (shown, *("".join(f"{line}\n" for line in each) for each in (mended, lines)))
    return next((each for each in choices if fits(each, printed)), choices[-1])


class Reader(ExitStack):
    """Follows one page in the current folder. `swaps` maps names in it to a test's own."""

    def __init__(self, monkeypatch, swaps=(), prefix=None):
        super().__init__()
        self._monkeypatch, self._swaps, self._prefix = monkeypatch, dict(swaps), prefix
        self._python, self._printed = {}, ""
        self._webhook = self.enter_context(Proxy())
        self._webhook.on("POST", reply(200, {}))
        self._swaps[_WEBHOOK] = self._webhook.url

    def follow(self, block):
        """Run a block, and give the text that it should have."""
        match block.info.split():
            case ["console"]:
                before, *steps = re.split(r"(?m)^\$ ", block.text)
                assert not before, "A console block starts with a command."
                return "".join(self._step(step) for step in steps)
            case ["python"]:
                self.check_all_is_shown()
                with redirect_stdout(io.StringIO()) as out:
                    exec(self._own(block.text), self._python)
                self._printed = out.getvalue()
            case [_, "output"]:
                printed, self._printed = self._printed, ""
                return self._shown(block.text, printed)
            case [_, "webhook"]:
                body = json.loads(self._webhook.requests[0].body)
                return self._shown(block.text, json.dumps(body, indent=2, ensure_ascii=False))
            case [_, name] if name.startswith("file="):
                Path(name.removeprefix("file=")).write_text(self._own(block.text), encoding="utf-8")
            case other:
                assert other == ["math"] or "not-run" in other, f"Nothing runs {block.info!r}."
        return block.text

    def check_all_is_shown(self):
        assert not self._printed, "What Python prints needs a block marked `output`."

    def _own(self, text):
        for shown, own in self._swaps.items():
            text = text.replace(shown, own)
        return text

    def _shown(self, shown, printed):
        for name, own in self._swaps.items():
            printed = printed.replace(own, name)
        return recorded(shown, printed)

    def _step(self, step):
        typed, shown = re.fullmatch(r"((?:.*\\\n)*.*\n)((?s:.*))", step).groups()
        line = self._own(typed.replace("\\\n", "")).removeprefix("./run ")
        return f"$ {typed}{self._shown(shown, self._run(line, expects_error='Error: ' in shown))}"

    def _run(self, line, expects_error):
        first, _, piped = line.partition(" | ")
        program, *words = shlex.split(first, comments=True)
        if program == "export":
            self._monkeypatch.setenv(*words[0].split("=", 1))
            return ""
        if program != "burstline":
            return _shell(line)
        if words[0] == "serve":
            return self._serve(words)
        if self._prefix and any("--prefix" in it.opts for it in command_in(words).params):
            words += ["--prefix", self._prefix]
        out = io.StringIO()
        err = io.StringIO() if piped and "2>&1" not in words else out
        with redirect_stdout(out), redirect_stderr(err):
            code = cli.run([word for word in words if word != "2>&1"])
        assert bool(code) == expects_error, f"{line}exited with {code}\n{err.getvalue()}"
        return _shell(piped, out.getvalue()) if piped else out.getvalue()

    def _serve(self, words):
        """It stays up for the rest of the page, as if in another terminal."""
        command = [*COMMAND, *words, "--port", "0"]
        server = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.callback(server.terminate)
        greeting = server.stdout.readline()
        self._swaps[_SERVER] = re.search(r"http://[\d.]+:\d+", greeting)[0]
        return greeting


def _shell(line, given=""):
    done = subprocess.run(line, shell=True, input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def check(page, reader, skipped=()):
    """Every example gives what the page shows. Blocks that start with `skipped` are passed over."""
    lines = page.read_text(encoding="utf-8").splitlines(keepends=True)
    before = "".join(lines)
    followed = [it for it in blocks(page) if not it.text.startswith(skipped)]
    with reader:
        texts = [reader.follow(block) for block in followed]
        reader.check_all_is_shown()
    for block, text in reversed(list(zip(followed, texts, strict=True))):
        lines[block.lines] = [text]
    if os.environ.get("BURSTLINE_TEST_RECORD") and not skipped:
        page.write_text(before := "".join(lines), encoding="utf-8")
    changes = difflib.unified_diff(before.splitlines(), "".join(lines).splitlines(), lineterm="")
    assert before == "".join(lines), "\n".join(changes)
