"""Compiles ICD's official files into the folder that `dxlens.terminology` reads."""

import io
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import msgspec
import numpy as np

from dxlens.errors import InvalidInputError
from dxlens.io.bundle import checksum
from dxlens.terminology import official
from dxlens.terminology.code_set import code_set_of, pack_releases
from dxlens.terminology.official import Arrays, Records
from dxlens.terminology.phrases import Phrase, PhraseColumns
from dxlens.terminology.wordings import Postings, Source, Wording
from dxlens_training.icd import sources, wordings
from dxlens_training.icd.code_sets import Entries, entries_in, icd9_entries, icd10_entries, nearest
from dxlens_training.icd.crosswalk import icd9_codes
from dxlens_training.icd.entries import Index
from dxlens_training.icd.index_phrases import index_phrases, morphology_phrases, neoplasm_phrases
from dxlens_training.icd.indexes import fill_in, read_index
from dxlens_training.icd.instructions import notes_by_code
from dxlens_training.icd.phrases import icd9_phrases, icd9_titles_in_icd10, tabular_phrases
from dxlens_training.icd.releases import Origins, line_up, read_poa_exempt
from dxlens_training.icd.sides import sided_codes
from dxlens_training.icd.tabular import Tabular, packaged_tabular, read_tabular, with_addenda


@dataclass
class OfficialFiles:
    """older_index: an XML Index that fills in what a CSV `index` lacks."""

    index: Path
    drugs: Path
    neoplasms: Path
    external_causes: Path
    poa: Path
    tabular: Path | None = None
    addenda: Sequence[Path] = ()
    older_index: Path | None = None


def build_terminology(files: OfficialFiles, out: Path) -> official.Manifest:
    """Releases that are older than the files' are carried over from the terminology in use."""
    _check_destination(out)
    tabulars = [read_tabular(files.tabular or packaged_tabular())]
    for path in files.addenda:
        tabulars.append(with_addenda(tabulars[-1], path))
    exempt = read_poa_exempt(files.poa)
    index = Index(read_index(files.index))
    if files.older_index:
        fill_in(index.terms, read_index(files.older_index))
    drugs = Index(read_index(files.drugs, "the Table of Drugs and Chemicals"))
    neoplasms = Index(read_index(files.neoplasms, "the Table of Neoplasms"))
    causes = Index(read_index(files.external_causes, "the External Cause Index"))

    releases = _releases(tabulars)
    listings, newest = tabulars[-1].listings, releases[tabulars[-1].version]
    codes = {code for entries in releases.values() for code in entries}

    def known(code: str) -> str | None:
        return nearest(code, codes)

    entries, sites = list(index.entries()), list(dict.fromkeys(wordings.sites_in(neoplasms)))
    worded = [
        *wordings.index_wordings(entries, Source.INDEX, known),
        *wordings.index_wordings(causes.entries(), Source.EXTERNAL_CAUSES, known),
        *wordings.inclusion_wordings(listings),
    ]
    line_up(releases, Origins(worded), exempt)
    sided, icd9 = sided_codes(listings), icd9_phrases()
    icd10 = [
        *tabular_phrases(listings, newest, sided),
        *index_phrases(entries, known),
        *neoplasm_phrases(sites, known),
        *morphology_phrases(index, sites, known),
        *icd9_titles_in_icd10(icd9, newest),
    ]
    in_icd9 = _positions(icd9_entries())
    mapped = [in_icd9(code or "") for code in icd9_codes(newest)]
    manifestations = {each.manifestation for each in worded}
    parts = {
        "icd10cm": pack_releases(releases),
        "icd9cm": pack_releases({sources.ICD9_RELEASE: icd9_entries()}),
        "crosswalk": {"icd9_positions": np.array([-1 if p is None else p for p in mapped], "i4")},
        "notes": Records.pack(list(notes_by_code(listings, manifestations))),
        "sides": {"json": np.frombuffer(msgspec.json.encode(sided), np.uint8)},
        "substances": _unkeyed(wordings.substances_in(drugs)),
        "neoplasm_sites": _unkeyed(sites),
        "phrases10": _packed_phrases(icd10, newest),
        "phrases9": _packed_phrases(icd9, icd9_entries()),
        **_packed_wordings(worded),
    }
    return _write(parts, list(releases), out)


def _releases(tabulars: list[Tabular]) -> dict[str, Entries]:
    releases: dict[str, Entries] = {}
    installed = (official.folder() / official.MANIFEST).exists()
    for version in official.manifest().releases if installed else ():
        if version < tabulars[0].version:
            code_set = code_set_of(10).release_for(date.fromisoformat(f"{version}-01")).code_set
            releases[version] = entries_in(code_set)
    for tabular in tabulars:
        before = next(reversed(releases.values()), {})
        releases[tabular.version] = icd10_entries(tabular.listings, before)
    return releases


def _positions(entries: Entries) -> Callable[[str], int | None]:
    return {code: at for at, code in enumerate(sorted(entries))}.get


def _unkeyed(records: Iterable[object]) -> Arrays:
    return Records.pack([("", record) for record in dict.fromkeys(records)])


def _packed_phrases(phrases: list[Phrase], entries: Entries) -> Arrays:
    """Each text once for a code, at its best rank. In order of code, so that they compress."""
    best: dict[tuple[str, str, bool], Phrase] = {}
    for phrase in sorted(phrases, key=lambda phrase: phrase.rank):
        best.setdefault((phrase.code or "", phrase.text, phrase.list_only), phrase)
    ordered = [best[key] for key in sorted(best)]
    return PhraseColumns.of(ordered, _positions(entries)).pack()


def _packed_wordings(worded: list[Wording]) -> dict[str, Arrays]:
    ordered = sorted(dict.fromkeys(worded), key=lambda each: each.code)
    by_word = defaultdict(list)
    for row, each in enumerate(ordered):
        for word in {*each.head, *each.words, *each.accompanied_by, *each.cause, *each.optional}:
            by_word[word].append(row)
    return {
        "wordings": Records.pack([(each.code, each) for each in ordered]),
        "wordings_by_word": Postings.pack(by_word),
    }


def _check_destination(out: Path) -> None:
    """Refuse a destination where writing would destroy anything but an earlier build."""
    own: set[str] = set()
    if (out / official.MANIFEST).is_file():
        try:
            manifest = msgspec.json.decode(
                (out / official.MANIFEST).read_bytes(), type=official.Manifest
            )
            own = {official.MANIFEST, *manifest.files}
        except (msgspec.MsgspecError, UnicodeDecodeError):
            own = set()
    if out.exists() and (not out.is_dir() or any(path.name not in own for path in out.iterdir())):
        raise InvalidInputError(
            f"{out} holds something that is not part of a terminology. Name a new or empty folder."
        )


def _write(parts: dict[str, Arrays], releases: list[str], out: Path) -> official.Manifest:
    """Write beside `out`, and move there only what is whole."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    manifest = official.Manifest(official.FORMAT_VERSION, releases, {})
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        staging = Path(scratch, "new")
        staging.mkdir()
        for name, arrays in parts.items():
            content = io.BytesIO()
            np.savez_compressed(content, allow_pickle=False, **arrays)
            (staging / f"{name}.npz").write_bytes(content.getvalue())
            manifest.files[f"{name}.npz"] = checksum(content.getvalue())
        listing = msgspec.json.format(msgspec.json.encode(manifest))
        (staging / official.MANIFEST).write_bytes(listing + b"\n")
        if out.exists():
            shutil.rmtree(out)
        staging.rename(out)
    return manifest
