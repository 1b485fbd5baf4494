"""The small structures that the rules look things up in."""

import random

from dxlens.coding.code_groups import CodeGroup, starts_of
from dxlens.coding.memo import Memo


def test_a_memo_stays_bounded_and_right_and_keeps_its_early_keys():
    asked = []
    memo = Memo(lambda key: asked.append(key) or key * 2, 8)
    for key in [0, 1, *range(100), 0, 1]:
        assert memo[key] == key * 2
        assert len(memo) <= 8
    assert asked == list(range(100))


def test_a_code_of_a_group_has_exactly_one_of_its_starts():
    draw = random.Random(0)
    codes = [
        f"{letter}{number}.{digit}" for letter in "ST" for number in (10, 11, 20) for digit in "09"
    ]
    for _ in range(200):
        group = CodeGroup(code[: draw.choice((1, 2, 3, 5))] for code in draw.sample(codes, 4))
        for code in filter(group.__contains__, codes):
            assert len(group.starts.intersection(starts_of(code[:3]))) == 1
