"""Classes and splits, read from folders."""

import zipfile

import numpy as np
import pytest

from course_lib import load
from course_lib.datasets import DataError
from tests.lib.datasets.support import everything, folders_of, make_folder


def test_a_folder_is_split_fairly_and_shuffled(pets):
    data = load(pets)
    assert data.class_names == ["cat", "train", "écureuil"]
    assert data.X_train.shape == (24, 6, 8) and np.bincount(data.y_test).tolist() == [2, 2, 2]
    np.testing.assert_array_equal(folders_of(data.X_train), np.array([0, 2, 1])[data.y_train])
    assert (np.diff(data.y_train) < 0).any()
    assert load(pets, size=(4, 5)).X_train.shape == (24, 4, 5)


@pytest.mark.parametrize(
    ("folders", "testing"),
    [
        ("train/a train/b test/a test/b", {2, 3}),
        ("all/Training/a all/Training/b all/TEST_set/A all/TEST_set/B", {2, 3}),
        ("train/a train/b valid/a valid/b", {2, 3}),
        ("train/a train/b val/a val/b test/a test/b", {4, 5}),
        ("x_train/x_train/a x_train/x_train/b x_test/x_test/a x_test/x_test/b", {2, 3}),
        ("MyTrainImages/a MyTrainImages/b MyTestImages/a MyTestImages/b", {2, 3}),
        ("train_a train_b test_a test_b", {2, 3}),
        ("a-train b-train a-val b-val", {2, 3}),
        ("trainA trainB testA testB", {2, 3}),
        ("train_1/a train_2/b test_1/a test_2/b", {2, 3}),
        ("a/train b/train a/test b/test", {2, 3}),
        ("train/a/2020 train/b test/a test/b/more", {2, 3}),
    ],
)
def test_train_and_test_folders_are_respected(tmp_path, folders, testing):
    data = load(make_folder(tmp_path / "data", folders.split()))
    assert [name.lower() for name in data.class_names] == ["a", "b"]
    assert set(folders_of(data.X_test)) == testing and len(data.X_test) == 10
    assert len(data.X_train) == 5 * len(folders.split()) - 10
    np.testing.assert_array_equal(folders_of(data.X_train) % 2, data.y_train)
    assert (np.diff(data.y_train) < 0).any()


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (". a b", "no class folder:\n  0.png"),
        ("zipped zipped/a zipped/b", "no class folder:\n  zipped/0.png"),
        ("train/a train/b test", "no class folder:\n  test/0.png"),
        ("train/a train/b test/a extra/a", "in neither.*\n  extra/a/0.png"),
        ("train/a train/b test/c", "no training images.*\n  c"),
        ("a", "at least two classes"),
    ],
)
def test_unclear_layouts_are_explained(tmp_path, folders, message):
    with pytest.raises(DataError, match=message):
        load(make_folder(tmp_path / "data", folders.split()))


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train", "eval"),
        ("train", "dev"),
        ("Train", "Tests"),
        ("TrainingData", "TestData"),
        ("train/images", "test/images"),
    ],
)
def test_other_spellings_of_the_division_do_not_become_classes(tmp_path, train, test):
    folders = [f"{train}/cat", f"{train}/ dog", f"{test}/cat", f"{test}/dog"]
    data = load(make_folder(tmp_path / "pets", folders))
    assert data.class_names == ["cat", "dog"]
    np.testing.assert_array_equal(folders_of(data.X_test), data.y_test + 2)


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        ("train/cat train/dog held/cat held/dog", "'held' and 'train' have the same subfolders"),
        ("val/cat val/dog test/cat test/dog", "call the two folders train and test"),
        ("train/x/a train/x/b train/y/a train/y/b test/x/a", "'x' and 'y' have the same"),
        ("cat dog pets/cat pets/dog", "'pets' holds a second set"),
        ("train/cat train/dog test", "load the training folder alone"),
    ],
)
def test_a_folder_of_classes_is_not_taken_for_a_class(tmp_path, folders, message):
    with pytest.raises(DataError, match=message):
        load(make_folder(tmp_path / "mine", folders.split()))


@pytest.mark.parametrize(
    "outer", ["Trainingsdaten Testdaten", "trn tst", "fold1 fold2", "images masks", "cat dog"]
)
def test_the_user_says_which_of_two_levels_holds_the_classes(tmp_path, outer):
    folders = [(name, inner) for name in outer.split() for inner in "abc"][:-1]
    root = make_folder(tmp_path / "data", map("/".join, folders))
    for level in (1, 2):
        X, names = everything(load(root, class_level=level))
        assert len(X) == 25 and names == [folders[n][level - 1] for n in folders_of(X)]
    with pytest.raises(DataError, match=r"(?s)same subfolders.*class_level=2.*class_level=1"):
        load(root)
    for level, message in [(0, "class_level must be"), (3, "no class folder")]:
        with pytest.raises(DataError, match=message):
            load(root, class_level=level)


@pytest.mark.parametrize(
    ("folders", "classes"),
    [
        ("A,a,B,b", "A,a,B,b"),
        ("train/A,train/a,test/A,test/a", "A,a,A,a"),
        ("train/A,train/a,train/Cat,test/a,test/cat", "A,a,Cat,a,Cat"),
        ("train_car,train_train,test_car,test_train", "car,train,car,train"),
        ("ToyTrain,TestTube", "ToyTrain,TestTube"),
        ("control,test", "control,test"),
        ("car,test,train", "car,test,train"),
        ("toy train,test tube", "toy train,test tube"),
        ("toy train/red,test tube/glass,car/old", "toy train,test tube,car"),
        ("toys/toy train,lab/test tube", "toys,lab"),
        ("train/test,train/train,test/test,test/train", "test,train,test,train"),
        ("Train/a,Train/b,valid/a,testing/a,testing/b", "a,b,a,a,b"),
        ("train2017/a,train2017/b,val2017/a,val2017/b", "a,b,a,b"),
    ],
)
def test_each_picture_keeps_its_class_however_the_folders_are_named(tmp_path, folders, classes):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:  # some disks cannot hold A beside a
        for position, folder in enumerate(folders.split(",")):
            for file in make_folder(tmp_path / "f", map(str, range(5))).glob(f"{position}/*"):
                archive.write(file, f"{folder}/{file.name}")
    X, names = everything(load(tmp_path / "a.zip"))
    assert len(X) == 5 * len(folders.split(","))
    assert names == [classes.split(",")[position] for position in folders_of(X)]


@pytest.mark.parametrize("folders", ["train test", "seg_train seg_test", "Training val test_set"])
def test_unlabelled_train_and_test_folders_are_not_classes(tmp_path, folders):
    with pytest.raises(DataError, match="no class folder"):
        load(make_folder(tmp_path / "data", folders.split()))


def test_a_few_classes_may_have_the_same_subfolders(tmp_path):
    folders = ["a/day", "a/night", "b/day", "b/night", *"cdefg"]
    assert load(make_folder(tmp_path / "data", folders)).class_names == list("abcdefg")
