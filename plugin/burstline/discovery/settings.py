"""Every number that decides what is a story. docs/figures.md says what each is worth."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class StorySettings:
    # Which terms burst.
    slices: int = 64  # The span is cut into so many, of equally many documents.
    fewest_documents: int = 5  # Fewer tell nothing about a term.
    least_lift: float = 3.0  # A story's word is this many times as frequent in it as elsewhere.

    # Which words name a story.
    documents_read: int = 16  # For each term that bursts, its best ones.
    post_length: int = 30  # Texts of up to so many words are posts or headlines.
    query_words: int = 4  # A story's query has so many, and its `terms` twice as many.
    word_share: float = 0.35  # Of the documents read, so many hold each word.
    post_word_share: float = 0.12  # The same in a sample of posts, which have few words each.
    word_lift: float = 1.5  # Each word rises this much in the whole stream, or is in headlines.
    greatest_rarity: float = 6.0  # As ln of a lift. A still rarer word is no better a name.
    stop_word_share: float = 0.1  # Texts are in another language if this much is its stop words,
    fewest_stop_words: int = 3  # and so many differ: "war" alone is not German.

    # How stories rank.
    brief_slices: int = 8  # A story that lasts longer ranks lower, and takes in no hashtags.
    figure_share: float = 0.07  # Texts with more figures than this, and than is usual, rank lower.
    least_credit: float = 0.3  # What a lacking sign of news leaves. Less prose makes a table.

    # Which stories are the same.
    query_share: float = 0.3  # A document with this much of a story's query is about it.
    large_share: float = 0.1  # A story with this much of its time's posts takes in hashtags.
    tag_concentration: float = 0.8  # Its tags are the words with this much of their use in it.
    tagged_share: float = 0.08  # It takes in a word if so many of the word's posts have a tag.


DEFAULTS = StorySettings()
