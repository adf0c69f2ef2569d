"""Tells a prompt that sets a task from one that only keeps the talk going."""

from stillroom.memory.words import words

_REPLY_WORDS = frozenset(
    words(
        """agreed ahead alright anyway awesome better carry continue cool correct done exactly excellent fine finish fix
        go good great hello hey hi hmm k keep let lgtm like look makes much n next nice nope now ok okay one option
        perfect please proceed rest retry right seems sense sorry sounds still stop sure thank thanks thx try way well
        works wrong y yeah yep yes yet yup 0 1 2 3 4 5 6 7 8 9 好 好的 是的 对 行 可以 继续 谢谢"""
    )
)
_DELIVERY_WORDS = frozenset(
    words("amend branch changes commit create everything git main make merge open pr pull push rebase request")
)


def is_reply(prompt: str) -> bool:
    """Such as "yes, go ahead": the task is still the one before it."""
    return _REPLY_WORDS.issuperset(words(prompt))


def asks_to_deliver(prompt: str) -> bool:
    """Such as "commit this and push": rules may bear on it, and no file does."""
    said = set(words(prompt)) - _REPLY_WORDS
    return said <= _DELIVERY_WORDS and not said.isdisjoint(words("commit push pr pull merge rebase"))
