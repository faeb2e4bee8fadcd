"""Coverage-guided fuzzing of mutated examples. It needs `pip install atheris`.

    PYTHONPATH=tests python tests/fuzz/fuzz_mutations.py TARGET FOLDER -max_total_time=600

TARGET is `models`, `tables`, `networks` or `fault_trees`; or `topics`, for generated trees, settings and continuous variables.
The run goes on after a fault. FOLDER gets the corpus, a count of how far the inputs got, and for each place that
raised, the shortest input and its traceback. Further options are libFuzzer's, which ends the run on a hang or past 2 GB.
"""

import json
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import atheris

with atheris.instrument_imports(include=["cwplang"], exclude=["cwplang.lp", "cwplang.queries", "cwplang.search"]):
    import fuzz_targets

    import cwplang.tables.delimited
    import cwplang.tables.workbook  # noqa: F401

import fuzz_seeds
import fuzz_strategies

PATIENCE = 3


class Target(NamedTuple):
    seeds: Iterable[bytes]
    words: list[str]
    mutated: Callable[[bytes, Random], bytes]
    attempt: Callable[[bytes], None]


def _target(name, folder):
    def of_text(seeds, words, mutated, attempt):
        return Target(
            map(str.encode, seeds),
            words,
            lambda data, random: mutated(data.decode(errors="ignore"), random).encode(),
            lambda data: attempt(data.decode(errors="ignore")),
        )

    def generated_or_mutated(text, random):
        if random.random() < 0.6:
            return fuzz_strategies.sensible_model(random, random.choice([*fuzz_strategies.TOPICS]))
        return fuzz_seeds.mutated_model(text, random)

    def try_import(text):
        fuzz_targets.try_import(text, fuzz_seeds.WIDENINGS[len(text) % len(fuzz_seeds.WIDENINGS)], PATIENCE)

    if name == "tables":
        try_table = partial(fuzz_targets.try_table, folder=folder, patience=PATIENCE)
        return Target(fuzz_seeds.tables(), fuzz_seeds.CELLS, fuzz_seeds.mutated_table, try_table)
    if name in ("models", "topics"):
        mutated = fuzz_seeds.mutated_model if name == "models" else generated_or_mutated
        return of_text(
            fuzz_seeds.models(), fuzz_seeds.WORDS, mutated, partial(fuzz_targets.try_model, patience=PATIENCE)
        )
    texts = [path.read_text() for path in fuzz_seeds.IMPORTS]
    seeds = [text for text in texts if ("<opsa-mef>" in text) == (name == "fault_trees")]
    return of_text(seeds, sorted(set(" ".join(seeds).split())), fuzz_seeds.mutated_import, try_import)


def main(name, folder, *options):
    folder = Path(folder)
    target, corpus = _target(name, folder), folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    (folder / "words").write_text("".join(map(_dictionary_entry, target.words)))

    def mutate(data, most, seed):
        random = Random(seed)
        return atheris.Mutate(data, most) if random.random() < 0.25 else target.mutated(data, random)[:most]

    def attempt(data):
        started = time.monotonic()
        try:
            target.attempt(data)
        except KeyboardInterrupt:
            raise
        except BaseException as fault:  # A panic in a compiled library is no Exception.
            last = [
                frame for frame in traceback.extract_tb(fault.__traceback__) if "site-packages" not in frame.filename
            ]
            name = f"fault-{type(fault).__name__}-{Path(last[-1].filename).stem}-{last[-1].lineno}"
            if not (folder / name).exists() or len(data) < (folder / name).stat().st_size:
                (folder / name).write_bytes(data)
                (folder / f"{name}.traceback").write_text(traceback.format_exc(), errors="backslashreplace")
        if time.monotonic() - started > PATIENCE:
            (folder / f"slow-{fuzz_targets.reached['inputs']}").write_bytes(data)
        # libFuzzer leaves without running Python's exit handlers.
        (folder / "reached.json").write_text(json.dumps(fuzz_targets.reached))

    defaults = [f"-dict={folder / 'words'}", f"-artifact_prefix={folder}/", "-timeout=30", "-rss_limit_mb=2048"]
    atheris.Setup([sys.argv[0], str(corpus), "-max_len=8192", *defaults, *options], attempt, custom_mutator=mutate)
    atheris.Fuzz()


def _dictionary_entry(word):
    return '"' + "".join(f"\\x{byte:02x}" for byte in word.encode()[:60] or b" ") + '"\n'


if __name__ == "__main__":
    main(*sys.argv[1:])
