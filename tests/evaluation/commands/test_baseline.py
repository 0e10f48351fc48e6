import shutil

import pytest

pytestmark = pytest.mark.usefixtures("in_cases")


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_bytes("Un tumor.\r\nY metastasis 🙂 tumor".encode())
    (tmp_path / "texts/b.txt").write_bytes(b"Nada.")
    return tmp_path / "texts"


def written(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def test_writes_a_run_for_each_subtrack(baremo, texts, tmp_path):
    baremo("baseline", "--train", "gold", "--texts", texts, "--out", tmp_path / "out", "--max-distance", 1)
    files = written(tmp_path / "out")
    assert sorted(files) == ["coding.tsv", "ner/a.ann", "ner/b.ann", "norm/a.ann", "norm/b.ann"]
    assert files["coding.tsv"] == "a\t8000/1\na\t8000/6\n"
    assert files["ner/a.ann"].splitlines()[1] == "T2\tMORFOLOGIA_NEOPLASIA 13 23\tmetastasis"
    assert files["norm/a.ann"].endswith("26 31\ttumor\n#3\tAnnotatorNotes T3\t8000/1\n")


def test_training_data_without_codes_gives_only_ner(baremo, texts, tmp_path):
    baremo("baseline", "--train", "runs/ner-for-norm", "--texts", texts, "--out", tmp_path / "out")
    assert sorted(written(tmp_path / "out")) == ["ner/a.ann", "ner/b.ann"]


def test_mention_without_a_text_column_is_read_from_its_document(baremo, texts, tmp_path):
    train = shutil.copytree(texts, tmp_path / "train")
    (train / "a.ann").write_text("T1\tTUMOR 3 8\n")
    baremo("baseline", "--train", train, "--texts", texts, "--out", tmp_path / "out")
    assert written(tmp_path / "out")["ner/a.ann"] == "T1\tTUMOR 3 8\ttumor\nT2\tTUMOR 26 31\ttumor\n"


@pytest.mark.parametrize("train", ["runs/reversed-span", "gold.tsv"])
def test_unusable_training_data_is_refused(baremo, texts, tmp_path, train):
    assert baremo("baseline", "--train", train, "--texts", texts, "--out", tmp_path / "out").exit_code == 1
    assert not (tmp_path / "out").exists()


def test_training_data_with_no_string_to_look_up_is_refused(baremo, texts, tmp_path):
    (tmp_path / "a.ann").write_text("T1\tTUMOR 3 8\n")
    outcome = baremo("baseline", "--train", tmp_path / "a.ann", "--texts", texts, "--out", tmp_path / "out")
    assert outcome.exit_code == 1
    assert "No mention has a text" in outcome.stderr


def test_rewrites_its_own_run_but_no_other(baremo, texts, tmp_path):
    def run(texts):
        return baremo("baseline", "--train", "gold", "--texts", texts, "--out", tmp_path / "out").exit_code

    assert (run(texts), run(texts)) == (0, 0)
    before = written(tmp_path / "out")
    assert run("gold") == 2
    assert written(tmp_path / "out") == before
