"""Joining a task's two files into one story. Either may hold steps that the other has lost."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from ._cline_step import Step
from ._content import text_of
from ._contract import Session

_REWRITTEN = re.compile(r"</?think(?:ing)?>|\(see below for [a-z ]{1,40}\)|&(?:amp|lt|gt|quot);|[\W_]")
_PAIRED = ("prompt", "reply", "thought", "compaction", "context")
_MENTION = re.compile(r"(?:\A|\s)[@/]\w|@/")
_LOOK_AHEAD = 50
_MARK_LENGTH = 300
_ENOUGH_WORDS = 8  # letters; fewer are found in any text by chance


class _Mark(NamedTuple):
    """What both files say alike of a step."""

    kind: str
    action: str
    words: str


def merge(api: List[Step], ui: List[Step], session: Session) -> List[Step]:
    """The model's steps with the interface's times, and between them the steps that only the interface has."""
    if not api or not ui:
        return api or ui
    own_steps, shown_steps = ([step for step in steps if _can_pair(step)] for steps in (api, ui))
    partners = _partners(own_steps, shown_steps, session)
    repeats = {_take_over(own, shown) for own, shown in partners.items()} | set(partners.values())
    places = {step: index for index, step in enumerate(ui)}
    merged: List[Step] = []
    done, last_call = 0, None
    for step in [*api, None]:
        upto = len(ui) if step is None else places[partners[step]] if step in partners else done
        for shown in ui[done:upto]:
            if _is_part_of(shown, last_call, session):
                repeats.add(shown.result)
            elif shown not in repeats:
                merged.append(shown)
        done = max(done, upto)
        if step:
            merged.append(step)
            last_call = step if step.kind == "call" else last_call
    return merged


def _can_pair(step: Step) -> bool:
    return step.kind == "call" or (step.kind in _PAIRED and bool(step.text))


def _take_over(own: Step, shown: Step) -> Optional[Step]:
    """Complete a step from its partner. Returns the partner's result if that is a repeat as well."""
    own.time, own.model, own.asked = shown.time or own.time, shown.model or own.model, shown.asked
    if own.kind == "prompt":  # the model's copy has its mentions and commands rewritten
        own.text, own.place = shown.text, shown.place
    if not own.result:
        own.result = shown.result
        return None
    if shown.result and not own.result.time:
        own.result.time = shown.result.time
    return shown.result


def _is_part_of(shown: Step, call: Optional[Step], session: Session) -> bool:
    """The interface shows a call that touches several files once for each."""
    if shown.kind != "call" or call is None:
        return False
    action, targets = session.classify(call.name, call.text)
    own = _mark(shown, session)
    names = [_squeeze(_file_name(path)) for path in targets.split("\n")]
    return action in ("read", "write") and own.action == action and own.words in names[1:]


def _partners(api: List[Step], ui: List[Step], session: Session) -> Dict[Step, Step]:
    """Runs of equal steps are the anchors. Between them, steps that are merely alike pair off in order."""
    from difflib import SequenceMatcher

    left, right = ([_mark(step, session) for step in steps] for steps in (api, ui))
    pairs: List[Tuple[int, int]] = []
    # From the end, since it is the start that the model's copy loses to compaction.
    for tag, i, i_end, j, j_end in SequenceMatcher(None, left[::-1], right[::-1]).get_opcodes():
        own, shown = range(len(left) - i_end, len(left) - i), range(len(right) - j_end, len(right) - j)
        pairs += zip(own, shown) if tag == "equal" else _pair_alike(left, right, own, shown)
    partners = {api[i]: ui[j] for i, j in pairs}
    _pair_crossed(partners, list(zip(api, left)), list(zip(ui, right)))
    _pair_rewritten_prompts(partners, api, ui)
    return partners


def _pair_alike(left: List[_Mark], right: List[_Mark], own: range, shown: range) -> Iterator[Tuple[int, int]]:
    free = list(shown)
    for i in own:
        near = free[:_LOOK_AHEAD]
        found = [j for j in near if right[j] == left[i]] or [j for j in near if _alike(left[i], right[j])]
        if found:
            free.remove(found[0])
            yield i, found[0]


def _pair_crossed(partners: Dict[Step, Step], api: List[Tuple[Step, _Mark]], ui: List[Tuple[Step, _Mark]]) -> None:
    """Equal steps that the files order differently, such as reasoning and the reply that it streamed beside."""
    taken = set(partners.values())
    free: Dict[_Mark, List[Step]] = {}
    for step, mark in ui:
        if step not in taken:
            free.setdefault(mark, []).append(step)
    for step, mark in reversed(api):
        if step not in partners and free.get(mark):
            partners[step] = free[mark].pop()


def _pair_rewritten_prompts(partners: Dict[Step, Step], api: List[Step], ui: List[Step]) -> None:
    """The model gets a prompt's mentions and slash commands in other words, or not at all."""
    taken = set(partners.values())
    typed = [step for step in ui if step.kind == "prompt" and step not in taken and _MENTION.search(step.text)]
    sent = [step for step in api if step.kind == "prompt" and step not in partners]
    partners.update(zip(reversed(sent), reversed(typed)))


def _alike(own: _Mark, shown: _Mark) -> bool:
    if own.kind != shown.kind or own.action != shown.action:
        return False
    if own.kind == "compaction" or own.action in ("other", "subagent", "search"):
        return True
    shorter, longer = sorted((own.words, shown.words), key=len)
    # Prose may have been cut short in one file. Commands that differ at all are different commands.
    return own.kind != "call" and len(shorter) >= _ENOUGH_WORDS and shorter[:40] in longer


def _mark(step: Step, session: Session) -> _Mark:
    if step.kind != "call":
        return _Mark(step.kind, "", _squeeze(text_of(step.text)))
    action, target = session.classify(step.name, step.text)
    if action in ("read", "write", "delete"):
        return _Mark("call", action.replace("delete", "write"), _squeeze(_file_name(target.partition("\n")[0])))
    return _Mark("call", action, _squeeze(target))


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _squeeze(text: str) -> str:
    return _REWRITTEN.sub("", text[: 4 * _MARK_LENGTH])[:_MARK_LENGTH]
