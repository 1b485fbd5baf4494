"""A PDF page's text without what is struck out.

A PDF seldom says that text is struck. It draws a line, so the line's place has to tell.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from ctypes import c_double, c_float, c_int, c_uint
from itertools import groupby
from math import hypot
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, PdfPage, PdfTextPage, raw

Point = tuple[float, float]
# An object of a page, and the matrix of the form that holds it, if one does.
_Placed = tuple[Any, PdfMatrix | None]

# In font sizes. Underlines lie below the baseline and the rule over a cell above 0.7.
_LOWEST, _HIGHEST = 0.12, 0.55
# In font sizes. A highlighter is broader.
_THICKEST = 0.5
# Of 255. A paler line is shading.
_PALEST = 200
# A struck run leaves no second space, and no empty line, which would end a denied list.
_GAP = re.compile(r"^ *\0[\0 ]*\r\n|(?<!\S)\0[\0 ]*|\0", re.MULTILINE)


class _Line(NamedTuple):
    """`level` is a horizontal line's y, or a vertical line's x. `added`: by an annotation."""

    vertical: bool
    level: float
    start: float
    end: float
    thickness: float
    added: bool


def page_text(page: PdfPage) -> str:
    letters = page.get_textpage()
    objects = _objects(page)
    drawn = _drawn_lines(objects[raw.FPDF_PAGEOBJ_PATH])
    lines = sorted(filter(None, (*drawn, *_added_lines(page))))
    suspect = bool(lines) and _crosses_text(lines, objects[raw.FPDF_PAGEOBJ_TEXT])
    struck = _struck(letters, lines) if suspect else set()
    if struck:
        struck.update(_off_page(page, letters))
        runs = (list(run) for _, run in groupby(range(letters.count_chars()), struck.__contains__))
        parts = (
            "\0" if run[0] in struck else letters.get_text_range(run[0], len(run)) for run in runs
        )
        text = _GAP.sub("", "".join(parts))
    else:
        text = letters.get_text_bounded()
    # PDFium's two marks for a hyphen that only breaks a line.
    return text.replace("\x02", "").replace("\ufffe", "")


def _off_page(page: PdfPage, letters: PdfTextPage) -> Iterator[int]:
    """What `get_text_bounded` leaves out."""
    left, bottom, right, top = page.get_bbox()
    for index in range(letters.count_chars()):
        box = letters.get_charbox(index)
        if box[2] < left or box[3] < bottom or box[0] > right or box[1] > top:
            yield index


def _crosses_text(lines: list[_Line], runs: list[_Placed]) -> bool:
    """Most lines are underlines and borders. Ruling them out by run is cheaper than by letter."""
    size = c_float()
    for run, outer in runs:
        matrix = _page_matrix(run, outer)
        raw.FPDFTextObj_GetFontSize(run, size)
        vertical = abs(matrix.b) > abs(matrix.a)
        base, up = (matrix.e, matrix.c) if vertical else (matrix.f, matrix.d)
        if level := _level_with(lines, vertical, base, up * size.value):
            box = _read(raw.FPDFPageObj_GetBounds, run, c_float, 4)
            left, bottom, right, top = outer.on_rect(*box) if outer else box
            start, end = (bottom, top) if vertical else (left, right)
            if any(line.start <= end and start <= line.end for line in level):
                return True
    return False


def _level_with(lines: list[_Line], vertical: bool, base: float, up: float) -> list[_Line]:
    """The lines at a height that would strike text on this baseline."""
    low, high = sorted((base + _LOWEST * up, base + _HIGHEST * up))
    return lines[bisect(lines, (vertical, low)) : bisect(lines, (vertical, high))]


def _struck(letters: PdfTextPage, lines: list[_Line]) -> set[int]:
    """The letters that a line runs through, lengthwise."""
    crossed: dict[_Line, dict[int, tuple[float, float]]] = defaultdict(dict)
    box = raw.FS_RECTF()
    for index, vertical, base, up in _baselines(letters):
        for line in _level_with(lines, vertical, base, up):
            raw.FPDFText_GetLooseCharBox(letters, index, box)
            edges = (box.bottom, box.top) if vertical else (box.left, box.right)
            if line.start <= sum(edges) / 2 <= line.end and line.thickness <= _THICKEST * abs(up):
                crossed[line][index] = edges
    struck: set[int] = set()
    for line, found in crossed.items():
        span = max(found.values())[1] - min(found.values())[0]
        # A form's rule, which badly placed text sits on, runs on far beyond the words.
        if line.added or line.end - line.start <= 3 * span:
            struck.update(found)
    return struck


def _baselines(letters: PdfTextPage) -> Iterator[tuple[int, bool, float, float]]:
    """Each letter's index, direction, baseline, and font size signed by which way is up."""
    matrix, x, y = raw.FS_MATRIX(), c_double(), c_double()
    base = up = 0.0
    handle = letters.raw
    for index in range(letters.count_chars()):
        if raw.FPDFText_GetUnicode(handle, index) > ord(" "):
            raw.FPDFText_GetMatrix(handle, index, matrix)
            raw.FPDFText_GetCharOrigin(handle, index, x, y)
            vertical = abs(matrix.b) > abs(matrix.a)
            level, size = (x.value, matrix.c) if vertical else (y.value, matrix.d)
            size *= raw.FPDFText_GetFontSize(handle, index)
            # An underline crosses a subscript, so that goes by its word's baseline.
            if not (abs(size) < 0.9 * abs(up) and 0.1 < abs((level - base) / up) < 0.5):
                base, up = level, size
            yield index, vertical, base, up


def _line(points: list[Point], width: float = 0, added: bool = True) -> _Line | None:
    """The line that a shape is, if it is long and thin."""
    if not points:
        return None
    xs, ys = zip(*points, strict=True)
    vertical = max(ys) - min(ys) > max(xs) - min(xs)
    along, across = (ys, xs) if vertical else (xs, ys)
    level, thickness = (min(across) + max(across)) / 2, max(across) - min(across) + width
    line = _Line(vertical, level, min(along), max(along), thickness, added)
    return line if line.end - line.start > 2 * thickness else None


def _objects(page: PdfPage) -> dict[int, list[_Placed]]:
    """The page's objects by type, with those inside forms. pypdfium2's wrappers cost too much."""
    found: dict[int, list[_Placed]] = defaultdict(list)

    def add(part: Any, outer: PdfMatrix | None) -> None:
        kind = raw.FPDFPageObj_GetType(part)
        found[kind].append((part, outer))
        if kind == raw.FPDF_PAGEOBJ_FORM:
            matrix = _page_matrix(part, outer)
            for index in range(raw.FPDFFormObj_CountObjects(part)):
                add(raw.FPDFFormObj_GetObject(part, index), matrix)

    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        add(raw.FPDFPage_GetObject(page.raw, index), None)
    return found


def _drawn_lines(paths: list[_Placed]) -> Iterator[_Line | None]:
    for path, outer in paths:
        _, stroked = _read(raw.FPDFPath_GetDrawMode, path, c_int, 2)
        colour_of = raw.FPDFPageObj_GetStrokeColor if stroked else raw.FPDFPageObj_GetFillColor
        *colour, opacity = _read(colour_of, path, c_uint, 4)
        if opacity and min(colour) <= _PALEST:
            matrix = _page_matrix(path, outer)
            (width,) = _read(raw.FPDFPageObj_GetStrokeWidth, path, c_float, 1)
            width *= bool(stroked) * hypot(matrix.c, matrix.d)
            yield from (_line(shape, width, added=False) for shape in _shapes(path, matrix))


def _page_matrix(part: Any, outer: PdfMatrix | None) -> PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(part, own)
    matrix = PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def _shapes(path: Any, matrix: PdfMatrix) -> list[list[Point]]:
    shapes: list[list[Point]] = [[]]
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            shapes.append([])
        shapes[-1].append(
            matrix.on_point(*_read(raw.FPDFPathSegment_GetPoint, segment, c_float, 2))
        )
    return shapes


def _added_lines(page: PdfPage) -> Iterator[_Line | None]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            yield from map(_line, _strokes(annotation))
        raw.FPDFPage_CloseAnnot(annotation)


def _strokes(annotation: Any) -> Iterator[list[Point]]:
    kind, opacity = raw.FPDFAnnot_GetSubtype(annotation), c_float(1)
    raw.FPDFAnnot_GetNumberValue(annotation, b"CA", opacity)
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        quad = raw.FS_QUADPOINTSF()
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            # Writers disagree on the corners' order, but the first two lie along the text.
            x = (quad.x1 + quad.x2 + quad.x3 + quad.x4) / 4
            y = (quad.y1 + quad.y2 + quad.y3 + quad.y4) / 4
            dx, dy = (quad.x2 - quad.x1) / 2, (quad.y2 - quad.y1) / 2
            yield [(x - dx, y - dy), (x + dx, y + dy)]
    elif kind == raw.FPDF_ANNOT_LINE:
        ends = raw.FS_POINTF(), raw.FS_POINTF()
        raw.FPDFAnnot_GetLine(annotation, *ends)
        yield _points(ends)
    # Ink that the text shows through is a highlighter's.
    elif kind == raw.FPDF_ANNOT_INK and opacity.value > 0.8:
        for index in range(raw.FPDFAnnot_GetInkListCount(annotation)):
            points = (raw.FS_POINTF * raw.FPDFAnnot_GetInkListPath(annotation, index, None, 0))()
            raw.FPDFAnnot_GetInkListPath(annotation, index, points, len(points))
            yield _points(points)


def _points(points: Iterable[Any]) -> list[Point]:
    return [(point.x, point.y) for point in points]


def _read(function: Any, subject: Any, kind: Any, count: int) -> list[Any]:
    """Call a PDFium function that answers through pointers."""
    values = [kind() for _ in range(count)]
    function(subject, *values)
    return [value.value for value in values]
