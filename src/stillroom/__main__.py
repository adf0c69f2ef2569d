"""The `stillroom` executable."""

import gc
import sys


def main() -> None:
    # A hook runs at every step of an agent, so it does without click: for the time, and since exit code 2 would block.
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        gc.disable()
        from stillroom.hooks.entry import run_hook

        run_hook("".join(sys.argv[2:3]))
        return gc.freeze()
    from stillroom.cli.main import main as run_command

    return run_command()


if __name__ == "__main__":
    main()
