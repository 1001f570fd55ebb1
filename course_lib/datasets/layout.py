"""Read each picture's class, and whether it is for training or testing, from its folders."""

import re
from collections import Counter

import numpy as np

from course_lib._support.validation import Array
from course_lib.datasets.errors import DataError, listing, shown
from course_lib.datasets.sources import Name

VALIDATION = "validation|validate|valid|val|evaluation|eval|dev"
FILLERS = "dataset|data|set|images?|imgs|s"
SPLIT_FOLDER = re.compile(
    r"(?:.*[-_ ])?"
    rf"(?:(?P<train>trainval|train)|(?P<test>test)|(?P<val>{VALIDATION}))"
    rf"(?:ing)?(?:[-_ ].*|\d+|{FILLERS})?",
    re.IGNORECASE,
)
SPLIT_WORDS = re.compile(rf"(?:train|test|{VALIDATION})(?:ing)?|{FILLERS}|[-_ \d]", re.IGNORECASE)
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
EXPECTED = (
    "Put each picture in a folder named after its class, as in pictures/cat/001.jpg, or list "
    "them in a labels.csv with the columns file and label"
)


def read_layout(names: list[Name], class_level: int | None) -> tuple[Array, list[str], Array]:
    """(labels, class names, which pictures are for testing) from the pictures' paths."""
    paths = _split_and_class_apart(_unwrap(names))
    splits = _splits(paths)
    if any(splits):
        paths = _below_splits(paths, splits)
    if class_level:
        paths = [path[class_level - 1 :] for path in paths]
    else:
        _check_folders_are_classes(paths)
    if loose := [name for name, path in zip(names, paths, strict=True) if len(path) < 2]:
        unlabelled = "If the test pictures have no labels, load the training folder alone. "
        raise DataError(
            f"{EXPECTED}. {unlabelled if any(splits) else ''}"
            f"These have no class folder:{listing(shown(loose))}"
        )

    labels, class_names = numbered(_class_names([path[0].strip() for path in paths], splits))
    return labels, class_names, for_testing(splits)


def numbered(classes: list[str]) -> tuple[Array, list[str]]:
    """(labels, class names) from each picture's class, in order of name."""
    names = sorted(set(classes), key=lambda name: (name.casefold(), name))
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers[name] for name in classes]), names


def for_testing(splits: list[str]) -> Array:
    """Which images are the test set. A validation set stands in if there is no other."""
    return np.array(splits) == ("test" if "test" in splits else "val")


def splits_of(names: list[Name]) -> list[str]:
    """The "train", "val" or "test" folder of each picture, whose class is written elsewhere."""
    return _splits(_unwrap(names), classes_in_folders=False)


def split_named(word: str) -> str:
    """Which of "train", "val" and "test" a name stands for, or "" if none."""
    match = SPLIT_FOLDER.fullmatch(CAMEL_HUMP.sub(" ", word))
    return str(match.lastgroup) if match else ""


def _class_names(folders: list[str], splits: list[str]) -> list[str]:
    """train/Cat and test/cat are one class, but A and a side by side are two."""
    places = set(zip(splits, folders, strict=True))
    spellings = Counter((split, folder.casefold()) for split, folder in places)
    case_matters = {key for (_, key), count in spellings.items() if count > 1}
    first = {folder.casefold(): folder for folder in sorted(set(folders), reverse=True)}
    return [f if f.casefold() in case_matters else first[f.casefold()] for f in folders]


def _unwrap(paths: list[Name]) -> list[Name]:
    """Drop the outer folders that every picture shares, such as the one a zip adds."""
    while max(map(len, paths)) > 2 and len({path[0] for path in paths}) == 1:
        paths = [path[1:] for path in paths]
    return paths


def _split_and_class_apart(paths: list[Name]) -> list[Name]:
    """Read train_cats, train_dogs, test_cats ... as train/cats, train/dogs, test/cats ..."""
    folders = {path[0] for path in paths if len(path) > 1}
    words = {folder: re.split(r"[-_ ]+", CAMEL_HUMP.sub(" ", folder)) for folder in folders}
    for position in (0, -1, 1):  # of the word for the split
        apart = {}
        for folder in folders:
            rest = words[folder].copy()
            if len(rest) > 1 and (split := split_named(rest.pop(position))):
                apart[folder] = (split, " ".join(rest))
        trained = {rest.casefold() for split, rest in apart.values() if split == "train"}
        tested = {rest.casefold() for split, rest in apart.values() if split != "train"}
        # train_1/cat and train_2/cat are parts of one training set.
        are_parts = all(map(str.isdigit, trained)) and all(len(path) > 2 for path in paths)
        if len(trained) > 1 and trained & tested and not are_parts:
            return [apart.get(path[0], path[:1]) + path[1:] for path in paths]
    return paths


def _splits(paths: list[Name], classes_in_folders: bool = True) -> list[str]:
    """For each picture "train", "val" or "test"; or "" for all if they are not divided."""
    for level in (0, 1):  # train/cat/001.jpg, or cat/train/001.jpg
        folders = [path[level] if len(path) > level + 1 else "" for path in paths]
        kinds = {folder: split_named(folder) for folder in set(folders)}
        # A lone folder called "train" is the class of railway trains.
        if "train" in kinds.values() and {"test", "val"} & set(kinds.values()):
            if classes_in_folders and _are_classes(paths, level, kinds):
                continue
            if strays := [p for p, folder in zip(paths, folders, strict=True) if not kinds[folder]]:
                raise DataError(
                    "There are training and test folders, but these pictures are in neither. "
                    f"Move them into one, or out of the way:{listing(shown(strays))}"
                )
            return [kinds[folder] for folder in folders]
    return [""] * len(paths)


def _are_classes(paths: list[Name], level: int, kinds: dict[str, str]) -> bool:
    """Whether folders with names such as "train" and "test tube" are classes after all."""
    contents: dict[str, set[str]] = {kind: set() for kind in ("train", "val", "test", "")}
    for path in paths:
        if len(path) > 2:  # the folder that would be the class
            contents[kinds.get(path[level], "")].add(path[1 - level].strip().casefold())
    if contents["train"] & (contents["val"] | contents["test"]):
        return False
    if not any(contents[kind] for kind in ("train", "val", "test")) and not all(
        kind or not folder for folder, kind in kinds.items()
    ):
        return True  # they hold pictures, as the class folders beside them do
    # seg_train and seg_test differ only in the word for the split; toy train and test tube do not.
    return len({SPLIT_WORDS.sub("", folder).lower() for folder in kinds if kinds[folder]}) > 1


def _below_splits(paths: list[Name], splits: list[str]) -> list[Name]:
    """The paths without their train or test folders, which zips often double."""
    if any(split_named(path[0]) != split for path, split in zip(paths, splits, strict=True)):
        return [path[:1] + path[2:] for path in paths]  # the class comes first
    sizes = Counter(path[0] for path in paths)
    repeats = Counter(path[0] for path in paths if len(path) > 3 and path[1] == path[0])
    return _unwrap([p[2:] if repeats[p[0]] == sizes[p[0]] else p[1:] for p in paths])


def _check_folders_are_classes(paths: list[Name]) -> None:
    """Refuse to take for a class a folder that looks like a whole set of classes."""
    inside: dict[str, set[str]] = {path[0]: set() for path in paths if len(path) > 1}
    for path in paths:
        if len(path) > 2:
            inside[path[0]].add(path[1])
    sizes = Counter(path[0] for path in paths if len(path) > 2)
    largest = max(sorted(sizes), key=sizes.__getitem__, default="")
    spellings = {folder: {name.casefold() for name in inside[folder]} for folder in inside}
    for folder, subfolders in sorted(inside.items()):
        if len(subfolders) < 2:
            continue
        if len(subfolders) == len(inside) - 1 and subfolders == inside.keys() - {folder}:
            raise DataError(
                f"The folder {folder!r} holds a second set of the class folders that lie beside "
                "it. Load that folder alone, or move it out of the way."
            )
        if folder != largest and not split_named(folder):
            continue
        # No list of words can tell learn/cat and check/cat from cat/indoor and dog/indoor.
        twins = [other for other in inside if len(spellings[other] & spellings[folder]) > 1]
        most_pictures = 2 * sum(sizes[twin] for twin in twins) > len(paths)
        if len(twins) > 1 and (most_pictures or split_named(folder)):
            other = min(set(twins) - {folder})
            raise DataError(
                f"The folders {folder!r} and {other!r} have the same subfolders, such as "
                f"{min(spellings[folder] & spellings[other])!r}, so either could be the classes.\n"
                "If the subfolders are, call the two folders train and test, or load one alone, or "
                "pool them with load(path, class_level=2).\n"
                f"If {folder!r} and {other!r} are, use load(path, class_level=1), or give each "
                "one's subfolders names of their own."
            )
