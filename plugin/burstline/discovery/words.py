"""Which words can name a story. Numbers, dates, stop words and boilerplate cannot."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

from burstline.discovery.settings import StorySettings
from burstline.discovery.texts import TextParser, usual_form
from burstline.domain.spans import Span
from burstline.engines.base import Hit, IndexLayout
from burstline_indexer.text.languages import stop_list_of
from burstline_indexer.text.stopwords import has_digit, is_common, word_list

# English contractions, and East Asian weekdays, dates and numbers.
_NEVER_LIKE = re.compile(
    ".+'(?:ve|re|ll|[dmt])|.曜日?|曜日|星期.?|.요일|[〇一二三四五六七八九十百千万年月日]+"
)
_HAN_CHARACTER = re.compile("[\u4e00-\u9fff]")
_WITH_STOP_LISTS = ("dutch", "french", "german", "italian", "portuguese", "russian", "spanish")


def is_content_word(word: str) -> bool:
    """Whether a readable, lower-case word is no stop word, date or number."""
    singular = word.removesuffix("s")
    dated = singular.endswith("day") and is_common(singular)
    is_listed = is_common(word) or word in word_list("unnaming")
    return not (is_listed or dated or _NEVER_LIKE.fullmatch(word))


def can_name_a_story(term: str, layout: IndexLayout) -> bool:
    """The same for an indexed term. A stem is checked again once its readable form is known."""
    if _HAN_CHARACTER.fullmatch(term):  # All that a server's standard analyzer makes of Chinese.
        return not layout.stemmed
    if not term.isalpha() and has_digit(term):
        return False
    return is_content_word(term) and (term.isascii() or bool(layout.analyzer.words(term)))


def naming_test(
    documents: Sequence[Hit], span: Span, parser: TextParser, settings: StorySettings
) -> Callable[[str], bool]:
    """A test of whether a word, given by its key, says what these documents of a span are about."""
    texts = list(map(parser.read, documents))
    boilerplate = cache(lambda: parser.boilerplate_in(documents, span))

    @cache
    def is_language(name: str) -> bool:
        """An index has one language, and its documents may have several."""
        used = Counter(chain.from_iterable(text.forms.values() for text in texts))
        counts = [count for word, count in used.items() if _is_stop_word(name, word)]
        are_many = sum(counts) >= settings.stop_word_share * used.total()
        return are_many and len(counts) >= settings.fewest_stop_words

    def can_name(key: str) -> bool:
        form = usual_form(key, texts)
        is_foreign = any(_is_stop_word(it, form) and is_language(it) for it in _WITH_STOP_LISTS)
        return is_content_word(form) and not is_foreign and key not in boilerplate()

    return can_name


def _is_stop_word(language: str, word: str) -> bool:
    return _stop_list(language)(word)


@cache
def _stop_list(language: str) -> Callable[[str], bool]:
    return stop_list_of(language)[1]
