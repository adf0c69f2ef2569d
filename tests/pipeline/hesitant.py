"""The stillroom command, with a miner that writes the file `$GATE` at one dimension and waits until it is gone."""

import os
import time
from pathlib import Path

from stillroom.analysts.miner import Miner
from stillroom.cli.main import main
from stillroom.resources.analysts import KINDS


class Hesitant(Miner):
    def analyze(self, study, dimension):
        if dimension == "testing-quality":
            gate = Path(os.environ["GATE"])
            gate.touch()
            while gate.exists():
                time.sleep(0.05)
        return super().analyze(study, dimension)


KINDS["miner"] = "__main__:Hesitant"
main()
