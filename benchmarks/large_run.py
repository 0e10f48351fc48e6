"""Time and peak memory of `baremo score` on the largest ranked table that a 2020 team could have sent.

    python -m benchmarks large_run

Each table ranks 750 codes for every document, and every document is in the gold, so no row is dropped.
Smaller tables show whether cost grows in step with the input. Needs Linux or macOS.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

DOCUMENTS, DEPTH, GOLD_CODES = 5232, 750, 10
MEMORY_TARGET_MB = 500
CODES = [f"{8000 + number // 4}/{'0136'[number % 4]}" for number in range(850)]
ROWS = {
    "plain": "{document}\t{code}\n",
    "with scores": "{document}\t{code}\t{score}\n",
    "quoted CSV": '"{document}","{code}"\r\n',
}


def write_files(folder: Path, documents: int, row: str) -> None:
    generator = random.Random(2020)
    (folder / "codes.tsv").write_text("\n".join(CODES))
    with (folder / "gold.tsv").open("w") as gold, (folder / "run.tsv").open("w", newline="") as run:
        for number in range(documents):
            document = f"caso_clinico_radiologia{number}"
            gold.writelines(f"{document}\t{code}\n" for code in generator.sample(CODES, GOLD_CODES))
            ranking = enumerate(generator.sample(CODES, DEPTH))
            run.writelines(
                row.format(document=document, code=code, score=1 - n / 1024) for n, code in ranking
            )


def measure(folder: Path) -> tuple[dict[str, float], float, float]:
    """The scores, and the process's CPU seconds and peak resident megabytes."""
    baremo = Path(sys.executable).with_name("baremo")
    arguments = ["score", "-g", "gold.tsv", "-p", "run.tsv", "-s", "coding", "-c", "codes.tsv", "--json"]
    with (folder / "result.json").open("w") as result:
        process = subprocess.Popen([baremo, *arguments], cwd=folder, stdout=result)
        _, status, usage = os.wait4(process.pid, 0)
    output = (folder / "result.json").read_text()
    if status:
        sys.exit(f"The run wasn't scored: {output}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return json.loads(output)["scores"]["all"], usage.ru_utime + usage.ru_stime, peak / 1e6


def main() -> None:
    print(f"{'table':<12}{'rows':>11}{'file MB':>9}{'CPU s':>7}{'µs/row':>8}{'peak MB':>9}")
    sizes = [("plain", DOCUMENTS // 4), ("plain", DOCUMENTS // 2), *((name, DOCUMENTS) for name in ROWS)]
    for name, documents in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder, rows = Path(scratch), documents * DEPTH
            write_files(folder, documents, ROWS[name])
            scores, seconds, peak = measure(folder)
            size = (folder / "run.tsv").stat().st_size / 1e6
        print(f"{name:<12}{rows:>11,}{size:>9.0f}{seconds:>7.1f}{seconds / rows * 1e6:>8.2f}{peak:>9.0f}")
        if scores["tp"] + scores["fp"] != rows:
            sys.exit("Not every row was scored.")
        if peak > MEMORY_TARGET_MB:
            sys.exit(f"Memory passed {MEMORY_TARGET_MB} MB.")


if __name__ == "__main__":
    main()
