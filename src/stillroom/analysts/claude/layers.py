"""The conversation layers in a model's words: memories (L1), scenes (L2) and the profile (L3).

A failure that may pass leaves the batch waiting, since its cursor moves only on success. After a refusal, or once the
tokens are used up, the keyless rules take the batch instead, so that none waits for ever.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, TypeVar

import msgspec

from stillroom.analysts.claude.budget import Limits, OutOfTokensError
from stillroom.analysts.claude.client import Client, RefusedError
from stillroom.analysts.claude.prompts import prompt
from stillroom.analysts.claude.report import Effort
from stillroom.analysts.claude.settings import Settings
from stillroom.analysts.claude.stage import Job, Stage, with_fast_retry
from stillroom.errors import StillroomError
from stillroom.guard.hits import squeezed
from stillroom.memory.extraction import extract_statements
from stillroom.memory.model import AGENTS_NOTE, Action, Candidate, Message
from stillroom.memory.pipeline import Pipeline, Task
from stillroom.memory.profile import read_profile
from stillroom.memory.scenes import list_scenes, scene_content
from stillroom.memory.tuning import DEFAULT_TUNING, Tuning
from stillroom.source.secrets import mask
from stillroom.store.database import Database
from stillroom.store.tables.memory import profiles, scenes
from stillroom.tools.tool import Arguments, Tool, cut_to, described

Answer = TypeVar("Answer", bound=Arguments)

TURNS = 3
MAX_MATERIAL = 80_000
"""Characters for one request. A larger batch goes in parts."""
_SCENE_CHARACTERS = 3_000
_PROFILE_TITLE = "# Profile\n\n"


class Remembered(Arguments):
    text: Annotated[str, described("One statement that stands alone.", min_length=4, max_length=500)]
    kind: Literal["persona", "instruction", "episodic"]
    importance: Annotated[int, msgspec.Meta(ge=1, le=10)]
    scene: Annotated[str, described("The title of its scene: a known one if any fits.", max_length=60)]
    message: Annotated[int, described("The number of the message that says it.")]
    quote: Annotated[str, described("A few words copied from that message.", min_length=2)]


class Memories(Arguments):
    """Hand in what is worth remembering; an empty list if nothing is."""

    memories: list[Remembered]


class Summaries(Arguments):
    """Hand in one line for each scene, by its path."""

    summaries: dict[str, Annotated[str, msgspec.Meta(min_length=1, max_length=200)]]


class Portrait(Arguments):
    """Hand in the profile's opening."""

    text: Annotated[str, msgspec.Meta(min_length=1, max_length=2_000)]


class ModelPipeline(Pipeline):
    def __init__(self, database: Database, tuning: Tuning = DEFAULT_TUNING, job: Job | None = None) -> None:
        super().__init__(database, tuning, self._extract_by_model)
        if job is None:
            client = Client(Settings.read(), outlasts_outages=True)
            job = Job(client, client.account, Effort())
        self._job, self._titles = job, ""

    def run(self, task: Task) -> Counter[Action]:
        with self.database.reading() as connection:
            self._titles = ", ".join(scene.title for scene in list_scenes(connection, task.namespace))
            before = read_profile(connection, task.namespace)
        actions = super().run(task)
        # The keyless scenes and profile stand by now, so a model that will not write over them loses nothing.
        try:
            if task.layer == "l2":
                self._summarise_scenes(task.namespace)
            elif task.layer == "l3":
                self._portray(task.namespace, before.generated if before else "")
        except (RefusedError, OutOfTokensError) as error:
            self._job.effort.note(str(error))
        except StillroomError:
            self.postpone(task)
            raise
        return actions

    def _extract_by_model(self, conversation: Sequence[Message]) -> list[Candidate]:
        size = sum(len(message.text) for message in conversation)
        if size > MAX_MATERIAL and (half := len(conversation) // 2):
            return self._extract_by_model(conversation[:half]) + self._extract_by_model(conversation[half:])
        shown = [{"number": n, "role": each.role, "text": each.text} for n, each in enumerate(conversation, 1)]
        material = prompt("messages", scenes=self._titles or "none", messages=msgspec.json.encode(shown).decode())
        answer, why = None, "a message was too long" if size > MAX_MATERIAL else "the model handed nothing in"
        try:
            answer = self._ask("L1", material, Memories) if size <= MAX_MATERIAL else None
        except (RefusedError, OutOfTokensError) as error:
            why = str(error)
        if answer is None:
            self._job.effort.note(note := f"the keyless rules took a batch of messages, since {why}")
            logging.getLogger(__name__).warning(note)
            return extract_statements(conversation)
        return list(_grounded(answer.memories, conversation))

    def _summarise_scenes(self, namespace: str) -> None:
        with self.database.reading() as connection:
            new = [s for s in list_scenes(connection, namespace) if s.written is None and s.summary == s.title]
            shown = {scene.path: cut_to(scene_content(connection, scene), _SCENE_CHARACTERS) for scene in new}
        if answer := shown and self._ask("L2", msgspec.json.encode(shown).decode(), Summaries):
            with self.database.writing() as connection:
                for scene in new:
                    summary = mask(" ".join(answer.summaries.get(scene.path, scene.title).split()))
                    untouched = scenes.update().where(scenes.c.id == scene.id, scenes.c.written.is_(None))
                    connection.execute(untouched.values(summary=summary))

    def _portray(self, namespace: str, before: str) -> None:
        """The portrait heads the generated part, so whatever rebuilds that, as forgetting does, removes it too."""
        with self.database.reading() as connection:
            profile = read_profile(connection, namespace)
        if not (profile and (listed := profile.generated)):
            return
        title = _PROFILE_TITLE if listed.startswith(_PROFILE_TITLE) else ""
        body = listed.removeprefix(title)
        if before != listed and before.endswith(body):
            text = before  # The same memories as last time.
        elif answer := self._ask("L3", listed, Portrait):
            text = f"{title}{mask(answer.text.strip())}\n\n{body}"
        else:
            return
        with self.database.writing() as connection:
            untouched = profiles.update().where(profiles.c.namespace == namespace, profiles.c.generated == listed)
            connection.execute(untouched.values(generated=text))

    def _ask(self, layer: str, material: str, shape: type[Answer]) -> Answer | None:
        def take(answers: list[Answer], answer: Answer) -> list[str]:
            answers.append(answer)
            return ["Taken."]

        def work(limits: Limits) -> Answer | None:
            answers: list[Answer] = []
            handing_in = Tool(f"submit_{shape.__name__.lower()}", shape.__doc__ or "", shape, take)
            stage = Stage(
                self._job, limits, prompt(layer), cut_to(mask(material), 2 * MAX_MATERIAL), [(handing_in, answers)]
            )
            while not answers and stage.turns < limits.turns:
                if not stage.turn(layer).calls:
                    stage.tell(prompt("call_it", tool=handing_in.name))
            return answers[0] if answers else None

        return with_fast_retry(self._job, self._job.limits(TURNS), work)


def _grounded(memories: Sequence[Remembered], conversation: Sequence[Message]) -> Iterator[Candidate]:
    """Only what quotes its message. What the user did not say is marked: a repository may have steered it."""
    numbered = dict(enumerate(conversation, 1))
    for number, each in enumerate(memories):
        message, quote = numbered.get(each.message), squeezed(each.quote)
        if message and quote and quote in squeezed(message.text):
            yield Candidate(
                each.text if message.role == "user" else f"{AGENTS_NOTE} {each.text}",
                "fact" if each.kind == "episodic" else "preference",
                each.importance,
                f"{message.id}#{number}",
                topic=mask(" ".join(each.scene.split())),
                standing=each.kind == "instruction",
                said_at=message.at,
            )
