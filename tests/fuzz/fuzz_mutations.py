"""Coverage-guided fuzzing of mutated examples. It needs `pip install atheris`.

    PYTHONPATH=tests python tests/fuzz/fuzz_mutations.py models FOLDER -max_total_time=600
    PYTHONPATH=tests python tests/fuzz/fuzz_mutations.py tables FOLDER -max_total_time=600

The run goes on after a fault. FOLDER gets the corpus, a count of how far the inputs got, and for each place that
raised, the shortest input and its traceback. Further options are libFuzzer's, which ends the run on a hang or past 2 GB.
"""

import json
import sys
import time
import traceback
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["cwplang"], exclude=["cwplang.lp", "cwplang.queries"]):
    import fuzz_targets

    import cwplang.tables.delimited
    import cwplang.tables.workbook  # noqa: F401

import fuzz_seeds

PATIENCE = 3


def main(target, folder, *options):
    folder = Path(folder)
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    is_model = target == "models"
    for number, seed in enumerate(map(str.encode, fuzz_seeds.models()) if is_model else fuzz_seeds.tables()):
        (corpus / f"seed-{number}").write_bytes(seed)
    (folder / "words").write_text("".join(map(_dictionary_entry, fuzz_seeds.WORDS if is_model else fuzz_seeds.CELLS)))

    def mutate(data, most, seed):
        random = Random(seed)
        if random.random() < 0.25:
            return atheris.Mutate(data, most)
        if is_model:
            return fuzz_seeds.mutated_model(data.decode(errors="ignore"), random).encode()[:most]
        return fuzz_seeds.mutated_table(data, random)[:most]

    def attempt(data):
        started = time.monotonic()
        try:
            if is_model:
                fuzz_targets.try_model(data.decode(errors="ignore"), PATIENCE)
            else:
                fuzz_targets.try_table(data, folder, PATIENCE)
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
