"""Near-duplicates are the same whether a document's words come from its text or its stems."""

import numpy as np
from msgspec.structs import replace

from burstline.detection.masked_view import Masker
from burstline.detection.terms import Vocabulary
from burstline.engines.base import Hit
from burstline_indexer.text.analyzer import Analyzer
from tests.support.streams import prose

ANALYZER = Analyzer()


def indexed(text, title=""):
    return Hit("", 0, 1.0, title, text, stems=ANALYZER.joined_stems(f"{title}\n{text}"))


def pairs_among(hits):
    return np.argwhere(np.triu(Vocabulary(ANALYZER).near_duplicates(hits))).tolist()


def test_stored_stems_give_the_near_duplicates_that_the_text_gives():
    random = np.random.default_rng(0)
    opening = prose(random, length=Vocabulary.chars_read // 5)
    hits = [
        indexed("The ports were closed", "Dockers’ strikes"),
        indexed("A port closes", "Docker strike"),
        # Numbers and ids are no words.
        indexed("Disk full 1 2 3 a7"),
        indexed("Disk full 4 5 ٦ b8"),
        # Only the opening counts.
        *(indexed(f"{opening} {prose(random, length=1000)}") for _ in range(2)),
        # These have the same characters, but make other words of them.
        indexed("会社、議会、社長、長女"),
        indexed("社会、会議、社長、長女"),
    ]
    unstemmed = [replace(hit, stems="") for hit in hits]
    assert pairs_among(hits) == pairs_among(unstemmed) == [[0, 1], [2, 3], [4, 5]]


def test_a_masked_text_keeps_no_stem_of_its_secret():
    hit = indexed("login with password=swordfish now")
    [masked] = Masker(lambda: False).hits([hit])
    assert "swordfish" in hit.stems
    assert "swordfish" not in repr(masked)
