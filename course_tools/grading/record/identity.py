"""Who a student is, and how a roster's row or a download's name is known to be that student.

An id always goes before a name. A name only joins two things whose ids cannot be compared, such as
a class list and a Canvas download, and never when it could mean two people.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

MAX_NAME_BYTES = 120
EMAIL = "email"
# A roster's plain `id` column may hold Canvas's user ids, or numbers that equal them by chance.
CANVAS = "Canvas"


@dataclass(frozen=True)
class Identity:
    """What a roster or a download calls someone."""

    name: str = ""
    ids: dict[str, str] = field(default_factory=dict)  # by the roster's heading, the main one first
    accounts: dict[str, str] = field(default_factory=dict)  # by LMS

    @property
    def email(self) -> str:
        return self.ids.get(EMAIL, "")

    def updated(self, newer: "Identity") -> "Identity":
        older = {heading: value for heading, value in self.ids.items() if heading not in newer.ids}
        return Identity(newer.name or self.name, newer.ids | older, self.accounts | newer.accounts)


_Test = Callable[[Identity, Identity], bool]


def safe_name(text: str) -> str:
    """`text` as a file name that nbgrader can also put in a glob, a URL and a page."""
    safe = re.sub(r"""^\.|[\x00-\x1f\x7f/\\:*?"'`<>|\[\]{}#%&]""", "_", text.strip())
    return safe.encode()[-MAX_NAME_BYTES:].decode(errors="ignore") or "_"


def same_name(one: str, other: str) -> bool:
    return not _spellings(one).isdisjoint(_spellings(other))


class Directory:
    """Students' ids, by each thing that a person may call a file or type after `--student`."""

    def __init__(self, students: Mapping[str, Identity]) -> None:
        self._index: dict[tuple[str, str], list[str]] = defaultdict(list)
        for student_id, identity in students.items():
            ids = {student_id, *identity.ids.values()}
            aliases = {*ids, identity.email.partition("@")[0], identity.accounts.get(CANVAS, "")}
            keys = {("id", safe_name(text)) for text in ids}
            keys |= {("alias", _plain_id(alias)) for alias in aliases if alias}
            for key in keys | {("name", spelling) for spelling in _spellings(identity.name)}:
                self._index[key].append(student_id)

    def by_id(self, text: str) -> list[str]:
        exact = self._index.get(("id", safe_name(text)))
        return exact or self._index.get(("alias", _plain_id(text)), [])

    def by_id_or_name(self, text: str) -> list[str]:
        return self.by_id(text) or self._index.get(("name", _letters(text)), [])


def recognize(newcomers: Mapping[str, Identity], known: Mapping[str, Identity]) -> dict[str, str]:
    """For each newcomer who is certainly a known student, that student's id."""
    found: dict[str, str] = {}

    def join(options: Mapping[str, Iterable[str]], allowed: _Test) -> None:
        """Pair those left over who can only be each other."""
        taken = set(found.values())
        left = {
            # A namesake is no rival once a roster and an account have both said who they are.
            new: [
                old
                for old in set(olds) - taken
                if not (known[old].ids and _other_account(newcomers[new], known[old]))
            ]
            for new, olds in options.items()
            if new not in found
        }
        wanted = Counter(old for olds in left.values() for old in olds)
        for new, olds in left.items():
            if len(olds) == 1 and wanted[olds[0]] == 1:
                pair = newcomers[new], known[olds[0]]
                if allowed(*pair) and not _other_account(*pair):
                    found[new] = olds[0]

    def sharing(keys: Callable[[Identity], Iterable[Hashable]]) -> dict[str, list[str]]:
        bearers = defaultdict(list)
        for old, identity in known.items():
            for key in keys(identity):
                bearers[key].append(old)
        return {
            new: [old for key in keys(identity) for old in bearers[key]]
            for new, identity in newcomers.items()
            if new not in found
        }

    def anyone(new: Identity, old: Identity) -> bool:
        return True

    def incomparable(new: Identity, old: Identity) -> bool:
        numbered = any(CANVAS in a.accounts and _has_number(b) for a, b in ((new, old), (old, new)))
        return not (new.ids and old.ids) and not (lists_canvas_ids and numbered)

    lists_canvas_ids = _lists_canvas_ids([*newcomers.values(), *known.values()])
    join(sharing(lambda who: who.accounts.items()), anyone)
    join(sharing(lambda who: list(who.ids.values())[:1]), anyone)
    join(sharing(lambda who: _plain_ids(who)[:1]), anyone)
    join(sharing(_plain_ids), _ids_agree)
    if lists_canvas_ids:
        join(sharing(lambda who: [*_plain_ids(who), *_canvas_id(who)]), _ids_agree)
    join(_by_folder_name(newcomers, known), anyone)
    join(sharing(lambda who: _spellings(who.name)), incomparable)
    return found


def _by_folder_name(
    newcomers: Mapping[str, Identity], known: Mapping[str, Identity]
) -> dict[str, list[str]]:
    """Someone known only by what their files were called is matched as those files would be."""
    directory, options = Directory(newcomers), defaultdict(list)
    for old in (key for key, identity in known.items() if identity == Identity()):
        for new in directory.by_id_or_name(old):
            options[new].append(old)
    return options


def _lists_canvas_ids(everyone: list[Identity]) -> bool:
    """Whether a roster's own ids may be Canvas's, going by the names that are on both."""
    listed: dict[str, list[str]] = defaultdict(list)
    for who in everyone:
        for spelling in _spellings(who.name) if who.ids else ():
            listed[spelling] += _plain_ids(who)
    agreements = [
        number in listed[spelling]
        for who in everyone
        for number in _canvas_id(who)
        for spelling in _spellings(who.name) & listed.keys()
    ]
    return any(agreements) or not agreements


def _ids_agree(new: Identity, old: Identity) -> bool:
    """Whether one id in common is enough. Beside an id that differs, it takes the name too."""
    headings = new.ids.keys() & old.ids.keys()
    differ = any(_plain_id(new.ids[h]) != _plain_id(old.ids[h]) for h in headings)
    return not differ or same_name(new.name, old.name)


def _other_account(new: Identity, old: Identity) -> bool:
    return any(old.accounts.get(lms, account) != account for lms, account in new.accounts.items())


def _canvas_id(who: Identity) -> list[str]:
    return [who.accounts[CANVAS]] if CANVAS in who.accounts else []


def _has_number(who: Identity) -> bool:
    return any(map(str.isdigit, who.ids.values()))


def _plain_ids(who: Identity) -> list[str]:
    return list(map(_plain_id, who.ids.values()))


def _plain_id(text: str) -> str:
    """Spreadsheets drop a number's leading zeros."""
    return text.lstrip("0") if text.isdigit() else text.casefold()


def _letters(name: str) -> str:
    """A name without case, accents, spaces or marks, much as Canvas writes it."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))


def _spellings(name: str) -> set[str]:
    """Each rotation of a name's words, so that the family name may come first or last."""
    words = re.findall(r"[^\s,]+", name)
    return {_letters("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}
