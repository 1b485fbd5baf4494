"""From a path to a corpus: read, check, spell the labels, split, and keep the top labels."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from dxlens.api.notes import Note, check_note
from dxlens.errors import InvalidInputError, TooLargeError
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
    skipped: Counter[str] = Counter()
    entries = _usable(source.entries, skipped)
    if options.icd_version == "none":
        version, kept = None, list(entries)
    else:
        chosen = parse_icd_version(str(options.icd_version or ""), "--icd-version")
        version, kept = _of_one_version(entries, chosen, skipped)
    if version:
        labelling.spell_codes(kept, version)
    else:
        labelling.spell_classes(kept)
    skipped.update(entry.problem for entry in kept if entry.problem)

    records = split_entries([entry for entry in kept if not entry.problem], skipped)
    sides = sorted(f"{record.patient} {record.split}" for record in records)
    corpus = Corpus(
        records,
        version,
        exclusive=options.one_label or all(len(record.labels) == 1 for record in records),
        labels_every_mention=source.labels_every_mention,
        skipped=skipped,
        description=source.description,
        fingerprint=hashlib.sha256("\n".join(sides).encode()).hexdigest()[:16],
    )
    _keep_top_labels(corpus, options.top, skipped)
    corpus.skipped = dict(skipped.most_common())
    if not corpus.records:
        raise InvalidInputError("\n".join([f"{path} has no usable note.", *corpus.summary()[1:]]))
    return corpus


def _source(path: Path, options: CorpusOptions) -> Source:
    if not path.is_dir():
        return read_table(path, options)
    source = read_codiesp(path, options.language) or read_mimic(path)
    if source is None:
        raise InvalidInputError(
            f"{path} is neither a MIMIC-IV folder (with discharge.csv.gz and diagnoses_icd.csv.gz) "
            "nor CodiEsp (with train/trainD.tsv). For other data, name the table's file."
        )
    return source


def _usable(entries: Iterable[Entry], skipped: Counter[str]) -> Iterator[Entry]:
    for entry in entries:
        if reason := entry.problem or _fault_of(entry):
            skipped[reason] += 1
        else:
            yield entry


def _fault_of(entry: Entry) -> str:
    try:
        check_note(Note(entry.text))
    except TooLargeError:
        return "the note is too long"
    except InvalidInputError as error:
        return "the" + str(error).removeprefix("The").rstrip(".")
    return "" if entry.labels else "the note has no label"


def _of_one_version(
    entries: Iterable[Entry], chosen: IcdVersion | None, skipped: Counter[str]
) -> tuple[IcdVersion | None, list[Entry]]:
    """Notes of the other version are dropped as they are read: MIMIC-IV has gigabytes of them."""
    version, kept = chosen, []
    for entry in entries:
        version = version or entry.icd_version
        if entry.icd_version in (None, version):
            kept.append(entry)
        elif chosen:
            skipped[f"coded in ICD-{entry.icd_version}"] += 1
        else:
            raise labelling.mixed_versions()
    return version or labelling.find_icd_version(kept), kept


def _keep_top_labels(corpus: Corpus, top: int | None, skipped: Counter[str]) -> None:
    """Where notes have several labels, one with no top label stays, as an example of none."""
    if top:
        kept = set(list(corpus.label_counts())[:top])
        for record in corpus.records:
            record.labels = tuple(label for label in record.labels if label in kept)
    if corpus.exclusive:
        skipped.update(f"no label in the top {top}" for r in corpus.records if not r.labels)
        corpus.records = [record for record in corpus.records if record.labels]
        for record in corpus.records:
            record.labels = record.labels[:1]
