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
from dxlens_training.corpora.raw import RawCorpus, RawRecord, parse_icd_version
from dxlens_training.corpora.splitting import assign_splits
from dxlens_training.corpora.table import read_table


def load_corpus(path: Path, options: CorpusOptions | None = None) -> Corpus:
    """Load a table, or a MIMIC-IV or CodiEsp folder. No option but the version moves a split."""
    options = options or CorpusOptions()
    found = _read(path, options)
    corpus = Corpus([], None, False, found.labels_every_mention, description=found.description)
    raw_records = _usable(found.records, corpus)
    if options.icd_version == "none":
        kept = list(raw_records)
    else:
        chosen = parse_icd_version(str(options.icd_version or ""), "--icd-version")
        corpus.icd_version, kept = _of_one_version(raw_records, chosen, corpus)
    if corpus.icd_version:
        labelling.spell_codes(kept, corpus.icd_version)
    else:
        labelling.spell_classes(kept)
    for raw in kept:
        if raw.problem:
            corpus.skip(raw.problem, raw.place)

    corpus.test_is_given = any(raw.split == "test" for raw in kept)
    corpus.records = assign_splits([raw for raw in kept if not raw.problem], corpus.skipped)
    corpus.exclusive = options.one_label or all(len(r.labels) == 1 for r in corpus.records)
    _keep_top_labels(corpus, options.top)
    if not corpus.records:
        raise InvalidInputError("\n".join([f"{path} has no usable note.", *corpus.skipped.lines()]))
    return corpus


def _read(path: Path, options: CorpusOptions) -> RawCorpus:
    if not path.is_dir() or parquet_parts(path):
        return read_table(path, options)
    found = read_codiesp(path, options.language) or read_mimic(path, str(options.icd_version or ""))
    if found is None:
        raise InvalidInputError(
            f"{path} is neither a MIMIC-IV folder (with discharge.csv.gz and diagnoses_icd.csv.gz) "
            "nor CodiEsp (with train/trainD.tsv). For other data, name the table's file."
        )
    return found


def _usable(raw_records: Iterable[RawRecord], corpus: Corpus) -> Iterator[RawRecord]:
    for raw in raw_records:
        if reason := raw.problem or _reason_to_skip(raw):
            corpus.skip(reason, raw.place)
        else:
            yield raw


def _reason_to_skip(raw: RawRecord) -> str:
    try:
        check_note(Note(raw.text))
    except TooLargeError:
        return "the note is too long"
    except InvalidInputError as error:
        return "the" + str(error).removeprefix("The").rstrip(".")
    return "" if raw.labels or raw.rejected else "the note has no label"


def _of_one_version(
    raw_records: Iterable[RawRecord], chosen: IcdVersion | None, corpus: Corpus
) -> tuple[IcdVersion | None, list[RawRecord]]:
    version, kept = chosen, []
    for raw in raw_records:
        version = version or raw.icd_version
        if raw.icd_version in (None, version):
            kept.append(raw)
        elif chosen:
            corpus.skip(f"coded in ICD-{raw.icd_version}", raw.place)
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
