"""Processor time and peak memory of the scorer's commands, as whole processes."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BAREMO = Path(sys.executable).with_name("baremo")
CODES_PER_DOCUMENT = 750
TURNS = 61

# The least that any scorer must do. It reads no texts, and `python -S` loads nothing that it doesn't need.
READ_AND_SPLIT = """
import pathlib, sys
for path in map(pathlib.Path, sys.argv[1:]):
    for file in path.glob("*.ann") if path.is_dir() else [path]:
        rows = [line.split("\\t") for line in file.read_bytes().decode().splitlines()]
"""


def measure(*command: str | Path, repeats: int) -> tuple[float, float]:
    """The least processor time in seconds, and the peak memory in MB."""
    seconds, peak = [], 0
    for _ in range(repeats):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Failed: {command}")
        seconds.append(usage.ru_utime + usage.ru_stime)
        peak = max(peak, usage.ru_maxrss)
    return min(seconds), peak * 1024 / 1e6


def write_deep_run(path: Path, documents: list[str], code_list: Path) -> None:
    codes = [row.split("\t")[0] for row in code_list.read_text(encoding="utf-8").splitlines()]
    with path.open("w", encoding="utf-8") as file:
        for shift, document in enumerate(documents):
            file.writelines(f"{document}\t{code}\n" for code in codes[shift : shift + CODES_PER_DOCUMENT])


def main(reference: Path, scratch: Path) -> None:
    # An installed package has its bytecode compiled.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    shutil.unpack_archive(reference / "data/cantemist.zip", scratch)
    test, codes = scratch / "test-set", reference / "data/valid-codes.tsv"
    table = test / "cantemist-coding/test-coding.tsv"

    for kind, gold, file in [
        ("ner", test / "cantemist-ner", "ner.zip"),
        ("norm", test / "cantemist-norm", "norm.zip"),
        ("coding", table, "coding.tsv"),
    ]:
        run = reference / "runs/crf" / file
        if run.suffix == ".zip":
            shutil.unpack_archive(run, run := scratch / kind)
        scoring = (BAREMO, "score", "-g", gold, "-p", run, "-s", kind, "-c", codes)
        reading = (sys.executable, "-S", "-c", READ_AND_SPLIT, gold, run, codes)
        # In turns, so that a slow spell of the machine meets both, which their least times may not.
        turns = [(measure(*scoring, repeats=1), measure(*reading, repeats=1)) for _ in range(TURNS)]
        seconds, peak = min(own for own, _ in turns)
        ratio = statistics.median(own / floor for (own, _), (floor, _) in turns)
        print(f"score {kind}: {seconds:.2f} s, {peak:.0f} MB, {ratio:.2f} times reading and splitting")

    texts = [test / "cantemist-norm", scratch / "background-set"]
    deep = scratch / "deep.tsv"
    write_deep_run(deep, [path.stem for folder in texts for path in folder.glob("*.txt")], codes)
    for name, *options in [("score", "-g", table), ("check", "--texts", *texts)]:
        seconds, peak = measure(BAREMO, name, *options, "-p", deep, "-s", "coding", "-c", codes, repeats=1)
        print(f"{name} {CODES_PER_DOCUMENT} codes a document: {seconds:.1f} s, {peak:.0f} MB")

    train = [scratch / split / "cantemist-norm" for split in ("train-set", "dev-set1", "dev-set2")]
    for distance in "01":
        options = ["--train", *train, "--texts", *texts, "--out", scratch / "out", "--max-distance", distance]
        seconds, peak = measure(BAREMO, "baseline", *options, repeats=2)
        print(f"baseline at distance {distance}: {seconds:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(os.environ["BAREMO_REFERENCE_DATA"]), Path(folder))
