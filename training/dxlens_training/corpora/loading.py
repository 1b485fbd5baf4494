"""From a path to a corpus: read, check, spell the labels, split, and keep the top labels."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from dxlens.api.notes import Note, check_note
from dxlens.errors import InvalidInputError, TooLargeError
from dxlens.io.reader import parquet_parts
from dxlens_training.corpora import labelling
from dxlens_training.corpora.codiesp import read_codiesp
from dxlens_training.corpora.corpus import Corpus, IcdVersion
from dxlens_training.corpora.mimic import read_mimic
from dxlens_training.corpora.options import CorpusOptions
from dxlens_training.corpora.source import Entry, Source, parse_icd_version
from dxlens_training.corpora.splitting import split_entries
from dxlens_training.corpora.table import read_table


def load_corpus(path: Path, options: CorpusOptions | None = None) -> Corpus:
    """Load a table, or a MIMIC-IV or CodiEsp folder. No option but the version moves a split."""
    options = options or CorpusOptions()
    source = _source(path, options)
    corpus = Corpus([], None, False, source.labels_every_mention, description=source.description)
    entries = _usable(source.entries, corpus)
    if options.icd_version == "none":
        kept = list(entries)
    else:
        chosen = parse_icd_version(str(options.icd_version or ""), "--icd-version")
        corpus.icd_version, kept = _of_one_version(entries, chosen, corpus)
    if corpus.icd_version:
        labelling.spell_codes(kept, corpus.icd_version)
    else:
        labelling.spell_classes(kept)
    for entry in kept:
        if entry.problem:
            corpus.skip(entry.problem, entry.place)

    corpus.test_is_given = any(entry.split == "test" for entry in kept)
    corpus.records = split_entries([entry for entry in kept if not entry.problem], corpus.skip)
    corpus.exclusive = options.one_label or all(len(r.labels) == 1 for r in corpus.records)
    _keep_top_labels(corpus, options.top)
    if not corpus.records:
        raise InvalidInputError("\n".join([f"{path} has no usable note.", *corpus.summary()[1:]]))
    return corpus


def _source(path: Path, options: CorpusOptions) -> Source:
    if not path.is_dir() or parquet_parts(path):
        return read_table(path, options)
    source = read_codiesp(path, options.language) or read_mimic(
        path, str(options.icd_version or "")
    )
    if source is None:
        raise InvalidInputError(
            f"{path} is neither a MIMIC-IV folder (with discharge.csv.gz and diagnoses_icd.csv.gz) "
            "nor CodiEsp (with train/trainD.tsv). For other data, name the table's file."
        )
    return source


def _usable(entries: Iterable[Entry], corpus: Corpus) -> Iterator[Entry]:
    for entry in entries:
        if reason := entry.problem or _fault_of(entry):
            corpus.skip(reason, entry.place)
        else:
            yield entry


def _fault_of(entry: Entry) -> str:
    try:
        check_note(Note(entry.text))
    except TooLargeError:
        return "the note is too long"
    except InvalidInputError as error:
        return "the" + str(error).removeprefix("The").rstrip(".")
    return "" if entry.labels or entry.rejected else "the note has no label"


def _of_one_version(
    entries: Iterable[Entry], chosen: IcdVersion | None, corpus: Corpus
) -> tuple[IcdVersion | None, list[Entry]]:
    version, kept = chosen, []
    for entry in entries:
        version = version or entry.icd_version
        if entry.icd_version in (None, version):
            kept.append(entry)
        elif chosen:
            corpus.skip(f"coded in ICD-{entry.icd_version}", entry.place)
        else:
            raise labelling.mixed_versions()
    return version or labelling.find_icd_version(kept), kept


def _keep_top_labels(corpus: Corpus, top: int | None) -> None:
    """Where notes have several labels, one with no top label stays, as an example of none."""
    if top:
        kept = set(list(corpus.label_counts())[:top])
        for record in corpus.records:
            record.labels = tuple(label for label in record.labels if label in kept)
    if corpus.exclusive:
        for record in corpus.records:
            record.labels = record.labels[:1]
            if not record.labels:
                corpus.skip(f"no label among the top {top}", f"the note {record.id[:40]!r}")
        corpus.records = [record for record in corpus.records if record.labels]
