"""Finds the elements of a page that its CSS strikes out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

import cssselect2
import tinycss2

_PROPERTIES = ("text-decoration", "text-decoration-line")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")


class StruckElements(TreeBuilder):
    """A target for lxml's parser. lxml's own tree would drop what is nested deeply."""

    def __init__(self) -> None:
        super().__init__()
        # What follows `</html>` needs a parent too.
        self._page = self.start("page", {})

    def start(self, tag: str, attributes: Any) -> Element:
        return super().start(tag, dict(attributes))

    def close(self) -> Any:
        """The elements' numbers, counted from 1 in the order of their start tags."""
        matcher = cssselect2.Matcher()
        for sheet in self._page.iter("style"):
            _add_rules(matcher, tinycss2.parse_stylesheet(_CDATA.sub("", sheet.text or "")))
        elements = cssselect2.ElementWrapper.from_html_root(self._page).iter_subtree()
        return {number for number, element in enumerate(elements) if _is_struck(element, matcher)}


def _add_rules(matcher: cssselect2.Matcher, rules: list[Any]) -> None:
    """A strike counts whichever medium it is for."""
    for rule in rules:
        if rule.type == "at-rule" and rule.content:
            _add_rules(matcher, tinycss2.parse_rule_list(rule.content))
        elif rule.type == "qualified-rule" and (found := list(_decorations(rule.content))):
            with suppress(cssselect2.SelectorError):
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, found)


def _decorations(block: Any) -> Iterator[tuple[bool, bool]]:
    """For each text decoration, whether it is `!important` and whether it strikes."""
    for each in tinycss2.parse_blocks_contents(block):
        if each.type == "declaration" and each.lower_name in _PROPERTIES:
            yield each.important, "line-through" in tinycss2.serialize(each.value).lower()


def _is_struck(element: cssselect2.ElementWrapper, matcher: cssselect2.Matcher) -> bool:
    """The cascade: rules by specificity, then the `style` attribute, then what is important."""
    found = [each for *_, pseudo, rule in matcher.match(element) if not pseudo for each in rule]
    found += _decorations(element.etree_element.get("style", ""))
    return bool(found) and sorted(found, key=lambda each: each[0])[-1][1]
