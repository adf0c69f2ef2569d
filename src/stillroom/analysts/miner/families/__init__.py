"""The rule families, one module each."""

from stillroom.analysts.miner.families.barrels import barrels
from stillroom.analysts.miner.families.changes import changes
from stillroom.analysts.miner.families.commands import commands
from stillroom.analysts.miner.families.confinement import confinement
from stillroom.analysts.miner.families.files import files
from stillroom.analysts.miner.families.frameworks import frameworks
from stillroom.analysts.miner.families.habits import habits
from stillroom.analysts.miner.families.imports import imports
from stillroom.analysts.miner.families.layering import layering
from stillroom.analysts.miner.families.layout import layout
from stillroom.analysts.miner.families.migrations import migrations
from stillroom.analysts.miner.families.mirrors import mirrors
from stillroom.analysts.miner.families.patterns import patterns
from stillroom.analysts.miner.families.project import project
from stillroom.analysts.miner.families.registers import registers
from stillroom.analysts.miner.families.rivals import rivals
from stillroom.analysts.miner.families.siblings import siblings
from stillroom.analysts.miner.families.spellings import spellings
from stillroom.analysts.miner.families.statics import statics
from stillroom.analysts.miner.families.style import style
from stillroom.analysts.miner.families.testing import testing
from stillroom.analysts.miner.families.together import together
from stillroom.analysts.miner.families.wrappers import wrappers

BY_LANGUAGE = (
    rivals,
    habits,
    wrappers,
    mirrors,
    layering,
    confinement,
    frameworks,
    siblings,
    together,
    style,
    imports,
    statics,
    barrels,
    spellings,
    patterns,
    testing,
    layout,
    migrations,
)
BY_REPOSITORY = (changes, registers, commands, files, project)
