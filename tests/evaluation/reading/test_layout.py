import pytest

from evaluation.kinds import KINDS
from evaluation.kinds.ner import NER
from evaluation.model.settings import Settings
from evaluation.reading import FoundRun, find_runs, open_source, read_run
from tests.evaluation.reading.samples import (
    ANN,
    MENTIONS,
    RANKED,
    TEXTS,
    error_of,
    places,
    read,
    upload,
    zipped,
)

SUBTRACKS = {kind.value: kind for kind in KINDS.values()}
OTHER = "T1\tMORFO 0 4\tNiña\n"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("team/cantemist-ner/1", "team/cantemist-norm/1"),
        ("ner-team/ner", "ner-team/norm"),
        ("ner/1-bert", "norm/1-bert-ner"),
        ("cantemistNER", "winner-norm"),
    ],
)
def test_run_is_the_one_whose_path_names_the_subtrack(right, wrong):
    run = read({f"{wrong}/caso1.ann": OTHER, f"{right}/caso1.ann": ANN}, "ner")
    assert (run.annotations.mentions["caso1"], run.warnings) == (MENTIONS, ())


def test_slug_tells_subtracks_of_one_kind_apart():
    files = {"ner-drug/caso1.ann": OTHER, "ner-tumour/caso1.ann": ANN}
    assert read(files, "ner", subtrack="ner-tumour").annotations.mentions["caso1"] == MENTIONS


def test_run_that_is_passed_over_is_reported():
    run = read({"1-bert-ner/caso1.ann": ANN, "2-crf/caso1.ann": OTHER}, "ner")
    assert places(run.warnings) == [("left-out", "2-crf", None, 1)]


def test_kind_picks_between_brat_and_a_ranked_table():
    files = {"caso1.ann": ANN, "predictions.tsv": RANKED}
    assert read(files, "norm").annotations.mentions == {"caso1": MENTIONS}
    assert read(files, "coding").annotations.rankings == {"caso1": ["8000/6", "8000/1"]}


def test_folders_with_different_documents_are_one_run():
    run = read({"test/caso1.ann": ANN, "background/caso2.ann": ""}, texts=TEXTS | {"caso2": ""})
    assert (run.annotations.documents, run.warnings) == (["caso1", "caso2"], ())


def test_two_tables_are_two_runs():
    error = error_of(read, {"a.tsv": RANKED, "b.txt": RANKED, "notes.txt": "Our two runs."}, "coding")
    assert (error.kind, error.examples) == ("several-runs", ("a.tsv", "b.txt"))


@pytest.mark.parametrize("files", [{}, {"caso1.txt": "Un tumor.", "caso2.txt": "Otro."}])
def test_archive_without_a_run(files):
    assert error_of(read, files).kind == "no-run"


def runs_in(files, subtracks=SUBTRACKS):
    with upload(files) as source:
        return [(run.subtrack, run.name) for run in find_runs(source, subtracks)]


def test_each_found_run_can_be_read():
    files = {
        "ner-team/README.txt": "Us",
        "ner-team/x-coding/1.5.txt": RANKED,
        "ner-team/x-norm/1-bert-ner/test/caso1.ann": ANN,
        "ner-team/x-norm/2.zip": zipped({"caso1.ann": ANN}),
        "ner-team/x-ner/caso1.ann": ANN,
    }
    assert runs_in(files) == [("ner", "x-ner"), ("norm", "1-bert-ner"), ("norm", "2"), ("coding", "1.5")]
    with upload(files) as source:
        for run in find_runs(source, SUBTRACKS):
            checked = read_run(source.under(run.path), Settings(KINDS[run.subtrack]), TEXTS)
            assert (checked.annotations.documents, checked.warnings) == (["caso1"], ())


def test_team_folder_may_be_left_out():
    assert runs_in({"norm/1-bert-ner/caso1.ann": ANN}) == [("norm", "1-bert-ner")]


def test_longer_slug_wins():
    subtracks = {"ner": NER, "ner-drug": NER}
    assert runs_in({"t/ner-drug/1/caso1.ann": ANN}, subtracks) == [("ner-drug", "1")]


@pytest.mark.parametrize(
    ("path", "kind", "file"),
    [
        ("t/normalisation/1/caso1.ann", "no-subtrack", "t/normalisation/1"),
        ("t/run2.tsv", "no-subtrack", "t/run2.tsv"),
        ("t/coding/2.json", "wrong-format", "t/coding/2.json"),
    ],
)
def test_nothing_in_a_team_archive_is_skipped(path, kind, file):
    error = error_of(runs_in, {"t/coding/1.tsv": RANKED, path: "{}"})
    assert (error.kind, error.file) == (kind, file)


@pytest.mark.parametrize(("name", "content"), [("a.json", '{"caso1": "yes"}'), ("a.txt", "caso1\tyes\n")])
def test_a_subtracks_folder_is_not_passed_over_when_nothing_in_it_looks_like_a_run(name, content):
    files = {"t/coding/1.tsv": RANKED, f"t/classification/{name}": content}
    assert runs_in(files) == [("coding", "1"), ("classification", "a")]
    assert error_of(runs_in, files | {f"t/classification/b-{name}": content}).kind == "wrong-format"


def test_team_archive_without_runs():
    assert error_of(runs_in, {"t/README.txt": "Us"}).kind == "no-run"


def test_team_archive_of_2020(reference):
    with open_source(reference / "runs/team-archive.zip") as source:
        assert find_runs(source, SUBTRACKS) == [
            FoundRun(slug, name, f"crf-team/cantemist-{slug}/{name}{extension}")
            for slug, extension in [("ner", ""), ("norm", ""), ("coding", ".tsv")]
            for name in ("1-full", "2-train-only")
        ]
