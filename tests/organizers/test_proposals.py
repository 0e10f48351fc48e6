import pytest

from organizers.corpus.importing import locations_of
from organizers.corpus.proposals import Proposal
from tests.fixtures.task import CASES
from tests.organizers.desk import GOLD

TABLE = (CASES / "gold.tsv").read_bytes()


def under(*folders):
    return {f"{folder}/{name}": content for folder in folders for name, content in GOLD.items()}


def proposed(split):
    """The path of each place that is proposed, by subtrack and for the texts."""

    def path(address):
        return locations_of(split.challenge.corpus_files.get(pk=address[0]))[address[1]].path

    proposal = Proposal(split)
    gold = {each.slug: proposal.gold(each) for each in split.challenge.subtracks.all()}
    texts = {"texts": list(map(path, proposal.texts()))} if proposal.texts() else {}
    return texts | {slug: path(address) for slug, address in gold.items() if address}


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("fix.zip", GOLD, {}),
        ("norm-fix.zip", GOLD, {"norm": ""}),
        ("coding.zip", GOLD, {"coding": ""}),
        ("ner-and-norm.zip", GOLD, {}),
        ("ner.zip", under("norm"), {"norm": "norm"}),
        ("fix.zip", under("ner", "norm", "background"), {"ner": "ner", "norm": "norm"}),
        ("fix.tsv", TABLE, {"coding": "fix.tsv"}),
        ("train-coding.tsv", TABLE, {}),
        ("dev-coding.tsv", TABLE, {}),
        ("test.zip", under("training/norm"), {}),
        ("all.zip", under("train/norm", "testset/norm"), {"norm": "testset/norm"}),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_correction_is_proposed_only_where_it_is_plain(task, desk, name, files, expected):
    desk.upload(task.phase.split, files, name)
    assert proposed(task.phase.split) == expected


def test_a_flat_correction_goes_to_the_only_subtrack_that_it_suits(task, desk):
    task.phase.subtracks.set([task.subtrack("norm"), task.subtrack("coding")])
    desk.upload(task.phase.split, GOLD)
    assert proposed(task.phase.split) == {"norm": ""}


def test_a_correction_is_not_proposed_again_once_it_is_imported(task, desk):
    assert desk.take_in(task.phase.split, GOLD, "norm.zip").status == "done"
    assert proposed(task.phase.split) == {}


@pytest.fixture
def splits(draft):
    for slug, kind in (("species", "ner"), ("disease", "ner"), ("coding", "coding")):
        draft.challenge.subtracks.create(slug=slug, title=slug, kind=kind)
    return [draft.challenge.splits.create(slug=slug, title=slug) for slug in ("training", "test")]


def test_the_test_set_is_never_proposed_for_training(draft, splits):
    training, test = splits
    draft.upload(test, GOLD)
    draft.upload(training, TABLE, "test-coding.tsv")
    draft.upload(training, under("test-set"))
    assert proposed(training) == {}


def test_a_folder_is_proposed_only_for_the_subtrack_that_it_names(draft, splits):
    draft.upload(splits[1], under("train-set/species-ner", "test-set/disease-ner"))
    assert proposed(splits[0]) == {"texts": ["train-set/species-ner"], "species": "train-set/species-ner"}


def test_a_first_gold_takes_a_table_for_coding_in_whatever_order_the_files_came(draft, splits):
    draft.upload(splits[1], TABLE, "gold.tsv")
    draft.upload(splits[1], GOLD)
    assert proposed(splits[1]) == {"texts": [""], "species": "", "disease": "", "coding": "gold.tsv"}


def test_a_corpus_that_was_uploaded_for_another_split_is_no_correction(task, desk):
    desk.upload(task.challenge.splits.get(slug="train"), under("train/ner", "test/ner"))
    assert proposed(task.phase.split) == {}


def test_a_longer_name_belongs_to_the_split_that_has_it(draft, splits):
    second = draft.challenge.splits.create(slug="test2", title="Second")
    draft.upload(second, under("test-set2/species"))
    assert (proposed(splits[1]), proposed(second)["species"]) == ({}, "test-set2/species")
