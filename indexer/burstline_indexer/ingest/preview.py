"""A dry run: the first rows as they would be stored, with no engine involved."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.ingest.articles import ArticleMaker
from burstline_indexer.ingest.language import language_for
from burstline_indexer.ingest.plan import Plan, plan_files
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import Rejected, ignore_progress
from burstline_indexer.storage.schema import Article
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.batch_stemmer import BatchStemmer
from burstline_indexer.text.language_guess import LanguageChoice

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class Preview:
    plan: Plan
    language_choice: LanguageChoice  # For a new index.
    rows: list[Article | Rejected]  # From the first table.


def preview_files(files: Sequence[str | os.PathLike[str]], options: LoadOptions) -> Preview:
    with plan_files(files, options) as plan:
        language = language_for(plan, options.language)
        first = plan.parts[0]
        maker = ArticleMaker(first.roles, KeptColumns())
        with closing(first.table.read(ignore_progress)) as rows:
            shown = list(map(maker.article_of, islice(rows, _ROWS_SHOWN)))
    articles = [row for row in shown if isinstance(row, Article)]
    maker.add_stems(articles, BatchStemmer(Analyzer(language.name)))
    return Preview(plan, language, shown)
