"""A scripted model. It knows the repository's file names, and of their code only what the analyst's tools show it."""

import re
import zlib
from collections import defaultdict

from claude.messages_api import Say

SUMMARY = (
    "# Conventions\n\n" + "- A convention holds here, for a reason, and with no exception that I could find.\n" * 20
)
_DECLARED = re.compile(r"^(\d+) .*?\b(?:func|def|class|struct|enum|protocol) (\w{5,})", re.MULTILINE)


def subject_of(request):
    """The dimension that an analysis is of, or else the title that producing gives it."""
    found = re.match(r"# Your subject: .* \((.+)\)|# Subject: (.+)", request.opening)
    return found and (found[1] or found[2])


def is_analysis(request):
    return "note_findings" in request.tools


class Diligent:
    """Reads some files, one a turn, notes a finding for each, summarises, and submits a recipe for each finding."""

    def __init__(self, files, reads=8, recipes=7):
        self.files, self.reads, self.recipes = files, reads, recipes
        self.turns, self.seen, self.taken = defaultdict(int), defaultdict(list), set()

    def __call__(self, request):
        if is_analysis(request):
            name = subject_of(request)
            if len(request.messages) == 1 and len(request.messages[0]["content"]) == 1:
                self.turns[name] = 0
                self.taken -= {found for *_, found in self.seen.pop(name, [])}
            self.turns[name] += 1
            self.learn(name, request)
            return self.analyse(name, self.turns[name], request)
        return self.produce(request) if "submit_recipes" in request.tools else self.write_page(request)

    def files_for(self, name):
        return sorted(self.files, key=lambda file: zlib.crc32(f"{name}{file}".encode()))

    def learn(self, name, request):
        for result in request.results:
            file = result["content"].partition(":")[0]
            new = [
                (file, int(line), found) for line, found in _DECLARED.findall(result["content"]) if file in self.files
            ]
            for place in new:
                if (
                    place[2] not in self.taken
                    and len(self.seen[name]) < 2 * self.recipes
                    and sum(seen[0] == file for seen in self.seen[name]) < 2
                ):
                    self.taken.add(place[2])
                    self.seen[name].append(place)

    def findings(self, name):
        firsts = {file: (file, line, found) for file, line, found in reversed(self.seen[name])}
        return [
            {
                "claim": f"New code goes through `{found}`, which keeps the behaviour of {name} in one place.",
                "evidence": [{"file": file, "line": line, "quote": found}],
            }
            for file, line, found in list(dict.fromkeys([*firsts.values(), *self.seen[name]]))[: self.recipes]
        ]

    def analyse(self, name, turn, request):
        if turn <= self.reads:
            return Say("Let me look.", [("read_lines", {"file": self.files_for(name)[turn - 1]})])
        if turn == self.reads + 1:
            return Say(calls=[("note_findings", {"findings": self.findings(name)})])
        return Say(SUMMARY)

    def submissions(self, request):
        return [
            {
                "title": f"Go through `{found}`",
                "when": "Adding code on this subject.",
                "do": f"Call `{found}`, as the cited code does.",
                "dont": "Write the same logic again in place.",
                "why": "The behaviour stays in one place, and so do its tests.",
                "evidence": [{"file": file, "line": int(line)}],
            }
            for found, file, line in re.findall(
                r"^- New code .*?`(\w+)`.* \((\S+):(\d+)\)$", request.opening, re.MULTILINE
            )
        ]

    def produce(self, request):
        return (
            Say("Done") if request.results else Say(calls=[("submit_recipes", {"recipes": self.submissions(request)})])
        )

    def write_page(self, request):
        if not request.results or not (declared := _DECLARED.search(request.results[0]["content"])):
            own = [file for file in self.files if file in request.opening] or self.files
            return Say(calls=[("read_lines", {"file": own[len(request.messages) // 2 % len(own)]})])
        file, (line, found) = request.results[0]["content"].partition(":")[0], declared.groups()
        text = f"Start reading at `{found}`. " + "It ties the other pieces of this part together. " * 3
        evidence = [{"file": file, "line": int(line), "quote": found}]
        return Say(calls=[("submit_page", {"text": text, "evidence": evidence})])


class Tireless(Diligent):
    """Reads three new files in every turn that it is allowed, and is as slow as it may be about everything else."""

    def analyse(self, name, turn, request):
        if request.body.get("tool_choice"):
            return Say(SUMMARY)
        files = self.files_for(name)
        reads = [("read_lines", {"file": files[(3 * turn + n) % len(files)]}) for n in range(3)]
        return Say("More to read.", reads + [("note_findings", {"findings": self.findings(name)})] * (turn == 6))

    def produce(self, request):
        turn = len(request.messages) // 2
        if "`submit_recipes` now" in request.told:
            return Say(calls=[("submit_recipes", {"recipes": [*self.submissions(request), {"title": "Unfinished"}]})])
        return Say(calls=[("read_lines", {"file": file}) for file in self.files[3 * turn : 3 * turn + 3]])
