"""Times Dagster's share of a bootstrap, a backfill, and a quiet sensor tick."""

import argparse
import os
import shutil
import sys
import sysconfig
import tempfile
import time
from functools import partial
from itertools import chain, count, cycle, islice
from pathlib import Path

from timing import STILLROOM, environment, git, in_turns, processor_time, run, timed

OPEN_INSTANCE = """
import gc; gc.set_threshold(200_000, 20, 20)  # As the command does.
from stillroom.pipelines.instance import open_instance
from stillroom.store.home import home_folder
open_instance(home_folder()); gc.freeze()
"""
DIRECT = """
import gc; gc.set_threshold(200_000, 20, 20)
import sys; sys.modules["dagster"] = None
from stillroom.analysts.miner import Miner
from stillroom.delivery.preview import publish_preview
from stillroom.graph.panorama import Panorama, build_panorama
from stillroom.graph.scan import scan
from stillroom.knowledge.audit import Audit, audit
from stillroom.knowledge.dimensions import Plan, choose_dimensions
from stillroom.resonance.rebuild import rebuild_matrix
from stillroom.resources.bootstrap import Bootstrap, Options
from stillroom.resources.cells import due_dimensions, produce_cell
from stillroom.resources.publishing import complete, publish_knowledge
from stillroom.resources.repositories import add_repository
from stillroom.store.home import home_folder
tree = add_repository(home_folder(), ".")
scan(tree)
run, miner = Bootstrap.begin(tree, Options(), "direct"), Miner()
run.once("panorama", Panorama, lambda: build_panorama(tree, run.graph))
run.once("guard", Audit, lambda: audit(run.sources))
run.once("dimensions", Plan, lambda: choose_dimensions(run.sources))
for dimension in due_dimensions(run):
    produce_cell(run, miner, dimension)
publish_knowledge(run), rebuild_matrix(tree), publish_preview(tree), complete(run), gc.freeze()
"""


class Bench:
    def __init__(self, scratch: Path, rounds: int, packages: int, cpu: bool) -> None:
        self.scratch, self.rounds, self.packages = scratch, rounds, packages
        self.clock = processor_time if cpu else time.perf_counter
        self._homes = count()

    def fresh_home(self) -> dict[str, str]:
        return environment(self.scratch / f"home{next(self._homes)}")

    def cold(self, folder: Path, *commands: list[str]) -> None:
        env = self.fresh_home()
        for command in commands:
            run(command, folder, env)

    def overhead(self, repositories: list[Path]) -> None:
        commands = [STILLROOM, "bootstrap"], *([sys.executable, "-P", "-c", code] for code in (DIRECT, OPEN_INSTANCE))
        contenders = (partial(self.cold, repositories[0], command) for command in commands)
        through, direct, floor = in_turns(self.rounds, *contenders, clock=self.clock)
        print(
            f"{repositories[0].name}: {through:.2f} s through Dagster, {direct:.2f} s directly; "
            f"it adds {(through - direct) / floor:.2f}x the {floor:.2f} s of importing it and opening its instance"
        )

    def backfill(self, _: list[Path]) -> None:
        """Over copies of the first installed Python packages that have 10 to 60 files."""
        installed = sorted(path.parent for path in Path(sysconfig.get_path("purelib")).glob("*/__init__.py"))
        chosen = [folder for folder in installed if 10 <= len(list(folder.rglob("*.py"))) <= 60][: self.packages]
        bare = shutil.ignore_patterns("__pycache__", "*.so")
        copies = [
            str(shutil.copytree(each, self.scratch / "packages" / each.name / each.name, ignore=bare).parent)
            for each in chosen
        ]
        ways = (
            [[STILLROOM, "repos", "add", *copies], [STILLROOM, "backfill"]],
            [[STILLROOM, "bootstrap", c] for c in copies],
        )
        together, apart = (timed(self.cold, self.scratch, *commands, clock=self.clock) for commands in ways)
        print(f"{len(copies)} packages: backfill {together:.1f} s, one by one {apart:.1f} s; {together / apart:.2f}x")

    def tick(self, repositories: list[Path], copies: int = 200) -> None:
        """Over one copy of each git repository, and many more of the first two."""
        os.environ["STILLROOM_HOME"] = self.fresh_home()["STILLROOM_HOME"]
        import dagster as dg

        from stillroom.pipelines.definitions import defs
        from stillroom.pipelines.instance import open_instance
        from stillroom.pipelines.watching import current_stamp
        from stillroom.resources.repositories import add_repository
        from stillroom.store.home import home_folder
        from stillroom.store.roster import Roster

        repositories = [folder for folder in repositories if (folder / ".git").is_dir()]
        home, folders = home_folder(), [self.scratch / f"clone{number}" for number in range(copies)]
        for source, folder in zip(islice(chain(repositories, cycle(repositories[:2])), copies), folders, strict=True):
            shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns("objects"))
            (folder / ".git/objects/info").mkdir(parents=True)
            (folder / ".git/objects/info/alternates").write_text(f"{source}/.git/objects\n")
        time.sleep(2)  # Neither git nor the sensor trusts the times of files that are newer.

        def git_status() -> None:
            for folder in folders:
                git(folder, "status", "--porcelain")

        git_status()
        time.sleep(2)
        for tree in (add_repository(home, str(folder)) for folder in folders):
            # All that the sensor reads of a finished bootstrap is its stamp.
            Roster(home).update(tree.identity.key, "", state="completed", stamp=current_stamp(tree))
        instance = open_instance(home)

        def quiet_tick() -> None:
            with dg.build_sensor_context(instance, definitions=defs, resources=defs.resources) as context:
                if (
                    said := defs.resolve_sensor_def("changes").evaluate_tick(context).skip_message
                ) != "Nothing is due.":
                    raise SystemExit(f"the tick was not quiet: {said}")

        quiet_tick()
        tick, status = in_turns(self.rounds, quiet_tick, git_status, clock=self.clock)
        print(f"{copies} repositories: tick {tick:.2f} s, git status {status:.2f} s; {tick / status:.2f}x")


def main() -> None:
    measures = ("overhead", "backfill", "tick")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds the repositories; they are only read")
    parser.add_argument("--repositories", nargs="+", default=["flask", "gin", "hono", "Alamofire", "django"])
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--packages", type=int, default=30, help="how many the backfill is timed on")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    arguments = parser.parse_args()
    repositories = [arguments.corpus.resolve() / name for name in arguments.repositories]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.rounds, arguments.packages, arguments.cpu)
        for measure in arguments.only:
            getattr(bench, measure)(repositories)


if __name__ == "__main__":
    main()
