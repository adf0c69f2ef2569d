"""One resolver for every language: what a name, a type or a call refers to.

Its parts call each other, as a member's type can depend on a call and a call's target on a member's type.
Everything is worked out on demand, so resolving one file loads only the files that it reaches.
"""

from stillroom.graph.resolve.calls import Calls
from stillroom.graph.resolve.evaluation import Evaluation
from stillroom.graph.resolve.generics import Generics
from stillroom.graph.resolve.index import Index
from stillroom.graph.resolve.library import Library
from stillroom.graph.resolve.linkage import Linkage
from stillroom.graph.resolve.members import Members
from stillroom.graph.resolve.memo import Memo
from stillroom.graph.resolve.names import Names
from stillroom.graph.resolve.overloads import Overloads
from stillroom.graph.resolve.types import Types


class Resolver:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.memo = Memo()
        self.names = Names(self)
        self.members = Members(self)
        self.types = Types(self)
        self.values = Evaluation(self)
        self.generics = Generics(self)
        self.linkage = Linkage(self)
        self.calls = Calls(self)
        self.overloads = Overloads(self)
        self.library = Library(self)
