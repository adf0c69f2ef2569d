import random
import re

from stillroom.guard.facts.table import Part, SiteTable


def test_the_index_finds_what_a_plain_search_would():
    chance = random.Random(1)

    def text(letters):
        return "".join(chance.choices(letters, k=chance.randint(1, 5)))

    names = sorted({text("ab.?[") for _ in range(300)})
    table = SiteTable([(Part("a.py", "python", "source"), {f"name={name}": [1] for name in names})])
    for pattern in (text("ab.?[**") for _ in range(500)):
        fits = re.compile(".*".join(map(re.escape, pattern.split("*")))).fullmatch
        fits_bare = re.compile(".*".join(map(re.escape, pattern.removesuffix(".*").split("*")))).fullmatch
        assert table.values("name", pattern) == [name for name in names if fits(name) or fits_bare(name)], pattern
