"""The manual's calls with curl print what it shows."""

import re
import subprocess

from burstline.backends.embedded import EmbeddedBackend
from burstline.demo.loading import load_demo
from burstline.demo.news import generate_rows
from tests.support.serving import serving
from tests.support.sites import ROOT


def test_the_examples_give_their_answers(tmp_path):
    page = (ROOT / "docs" / "http.md").read_text()
    shown = "".join(re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    examples = [text.split("\n", 1) for text in re.split(r"(?m)^\$ ", shown)[1:]]
    assert len(examples) > 3
    load_demo(backend := EmbeddedBackend(tmp_path), "news", generate_rows())
    with serving(backend) as url:
        for line, expected in examples:
            command = line.replace("http://127.0.0.1:8765", url)
            printed = subprocess.run(command, shell=True, capture_output=True, text=True).stdout
            assert printed.strip() == expected.strip(), line
