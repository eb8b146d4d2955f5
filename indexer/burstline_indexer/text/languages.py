"""The languages that can be indexed, each with its stemmer and stop list."""

from collections.abc import Callable

from burstline_indexer.core.errors import UsageError

# Snowball's languages, and three that need no stemmer, by ISO 639-1 code.
LANGUAGES_BY_CODE = {
    "ar": "arabic", "hy": "armenian", "eu": "basque", "ca": "catalan", "zh": "chinese",
    "cs": "czech", "da": "danish", "nl": "dutch", "en": "english", "eo": "esperanto",
    "et": "estonian", "fi": "finnish", "fr": "french", "de": "german", "el": "greek",
    "hi": "hindi", "hu": "hungarian", "id": "indonesian", "ga": "irish", "it": "italian",
    "ja": "japanese", "ko": "korean", "lt": "lithuanian", "ne": "nepali", "no": "norwegian",
    "fa": "persian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "st": "sesotho", "es": "spanish", "sv": "swedish", "ta": "tamil",
    "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
LANGUAGES = tuple(LANGUAGES_BY_CODE.values())

_LUCENE_ENGLISH = frozenset((
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it",
    "no", "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these",
    "they", "this", "to", "was", "will", "with",
))  # fmt: skip
_STOP_LISTS_IN_TANTIVY = (
    "danish", "dutch", "finnish", "french", "german", "hungarian", "italian", "norwegian",
    "portuguese", "russian", "spanish", "swedish",
)  # fmt: skip


def language_named(name: str) -> tuple[str, str]:
    """The full name for a name or code, and the Snowball algorithm for its spaced words."""
    language = LANGUAGES_BY_CODE.get(name.strip().lower(), name.strip().lower())
    if language not in LANGUAGES:
        raise UsageError(
            f"There is no stemmer for the language {name!r}.",
            hint=f"`language` takes {', '.join(LANGUAGES)}.",
        )
    return language, "english" if language in ("chinese", "japanese", "korean") else language


def code_of(language: str) -> str:
    return next(code for code, name in LANGUAGES_BY_CODE.items() if name == language)


def stop_list_of(language: str) -> tuple[str, Callable[[str], bool]]:
    """The name of a language's stop list, and a test for a lower-case word."""
    if language == "english":
        return "lucene-english", _LUCENE_ENGLISH.__contains__
    if language not in _STOP_LISTS_IN_TANTIVY:
        return "none", lambda word: False
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    sieve = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(language)).build()
    return f"tantivy-{language}", lambda word: not sieve.analyze(word)
