import msgspec
import pytest

from stillroom.analysts.miner.tables import Rivals
from stillroom.knowledge.dimensions import all_dimensions, choose_dimensions
from stillroom.knowledge.guarding import present_sources
from stillroom.knowledge.packs import all_packs

CODE = "a = 1\n" * 50
POM = "<project><dependencies><dependency><groupId>org.springframework.boot</groupId><artifactId>web</artifactId>"


def test_the_catalogue_is_whole_and_refers_only_to_itself():
    dimensions, packs = all_dimensions(), all_packs()
    assert (len(dimensions), len(packs)) == (25, 14)
    assert {name for pack in packs.values() for name in pack.guides} <= dimensions.keys()
    assert {name for dimension in dimensions.values() for name in dimension.packs} <= packs.keys()


@pytest.mark.parametrize(
    ("files", "particular", "packs"),
    [
        ({"a.py": CODE, "tiny.js": "a", "tests/data/requirements.txt": "torch"}, {"python-structure"}, []),
        ({"a.py": CODE, "requirements.txt": "Flask==3"}, {"python-structure", "django-fastapi"}, []),
        (
            {"a.py": CODE, "pyproject.toml": '[project]\nname = "Django"'},
            {"python-structure", "django-fastapi"},
            ["django"],
        ),
        (
            {"a.tsx": CODE, "package.json": '{"dependencies": {"next": "1"}}', "a.go": CODE},
            {"ts-js-module", "react-patterns", "go-module"},
            ["react", "nextjs"],
        ),
        (
            {"a.rs": CODE, "Cargo.toml": '[package]\nname = "a"\n[dependencies]\naxum = "1"\ntokio = "1"'},
            {"rust-ownership"},
            ["rust-web", "rust-tokio"],
        ),
        (
            {"A.java": CODE, "pom.xml": POM + "</dependency></dependencies></project>"},
            {"jvm-annotation", "spring-patterns"},
            ["spring"],
        ),
        ({"A.swift": "import SwiftUI\n"}, {"swift-objc-idiom", "swiftui-patterns"}, []),
    ],
)
def test_what_a_repository_holds_switches_dimensions_and_packs_on(make_repo, files, particular, packs):
    plan = choose_dimensions(present_sources(make_repo(files).project.workspace))
    assert {dimension.id for dimension in plan.dimensions if dimension.languages} == particular
    assert plan.packs == packs
    assert len(plan.dimensions) == 13 + len(particular) == 25 - len(plan.off)
    assert [tier[0].tier for tier in plan.tiers] == [1, 2, 3, 4, 5]


def test_a_pack_adds_to_the_guides(make_repo):
    repo = make_repo({"a.py": CODE, "requirements.txt": "fastapi"})
    guides = {d.id: d.guide for d in choose_dimensions(present_sources(repo.project.workspace)).dimensions}
    assert "With FastAPI" in guides["concurrency-async"] and "With FastAPI" not in guides["architecture"]


def test_the_miner_can_read_every_packs_rivals():
    for pack in all_packs().values():
        groups = msgspec.convert(pack.rivals, list[Rivals])
        assert groups and all(len(group.choices) > 1 and group.dimension in all_dimensions() for group in groups)
