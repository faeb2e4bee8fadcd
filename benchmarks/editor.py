"""Times the language server from an edit to its diagnostics, against `cwp lint` on the same 1,000-line model.

    python benchmarks/editor.py [--lines N] [--rounds N]        needs the dev extras

The two take turns, so that a busy machine slows both. Exits with 1 if the server takes over half as long as `cwp lint`.
"""

import argparse
import asyncio
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from command import CWP
from lsprotocol import types
from pygls.lsp.client import LanguageClient

TARGET = 0.5
VALUES = 8
HUGE = "variable n: 1..2000\nuniform n within 50%\nfor i in 1..60 { bounds at i / 1000 }\n"


def model(count: int) -> list[str]:
    """Coherent judgments about pairs of variables, a hundred lines to a pair. No line is blank or a comment."""
    chance, lines = random.Random(1), []
    for pair in range(-(-count // 100)):
        lines += [f"variable {name}{pair}: " + ", ".join(f"{name}{pair}_{v}" for v in range(VALUES)) for name in "ab"]
        for _ in range(98):
            event = f"a{pair}_{chance.randrange(VALUES)}" + f" | b{pair}_{chance.randrange(VALUES)}" * chance.randrange(
                2
            )
            ends = f"{chance.uniform(0.02, 0.12):.3f}, {chance.uniform(0.13, 0.4):.3f}"
            lines.append(f"P({event}) in [{ends}] @ {chance.randrange(1, 11) / 10}")
    decisions = [
        f"decision d{k} = [a0_{k}: {chance.randrange(100)}, else: {chance.randrange(30)}]" for k in range(VALUES)
    ]
    return [*lines[: count - VALUES - 1], *decisions, "rank"]


class Editor:
    def __init__(self, path: Path) -> None:
        self.client, self.uri, self.version = LanguageClient("benchmark", "1"), path.as_uri(), 0
        self.published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    async def start(self) -> None:
        await self.client.start_io(*CWP, "lsp", "--budget", "60")
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        self.client.initialized(types.InitializedParams())
        self.client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "cwp", 0, ""))
        )

    async def edit(self, lines: list[str], code: str | None) -> float:
        """The seconds until the new text's diagnostics arrive, with one of this code among them."""
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change, start = types.TextDocumentContentChangeWholeDocument("\n".join(lines)), time.perf_counter()
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        while True:
            news = await asyncio.wait_for(self.published.get(), 120)
            if news.version == self.version and (not code or any(each.code == code for each in news.diagnostics)):
                return time.perf_counter() - start

    async def complete(self) -> float:
        params, start = (
            types.CompletionParams(types.TextDocumentIdentifier(self.uri), types.Position(2, 0)),
            time.perf_counter(),
        )
        await self.client.text_document_completion_async(params)
        return time.perf_counter() - start

    async def stop(self) -> None:
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()


def lint(path: Path) -> float:
    start = time.perf_counter()
    subprocess.run([*CWP, "lint", path], check=True)
    return time.perf_counter() - start


async def measure(path: Path, lines: list[str], rounds: int) -> dict[str, list[float]]:
    editor, times = Editor(path), dict[str, list[float]]()
    await editor.start()
    await editor.edit(lines, None)
    lint(path)
    for turn in range(rounds):
        # Top, middle and bottom in turn, after the declarations of the first pair.
        at = 2 + (len(lines) - 3) * (turn % 3) // 2
        row = {
            "edit to error": await editor.edit([*lines[:at], "P(a0_9) >= 0.1", *lines[at:]], "unknown-name"),
            "edit to all clear": await editor.edit(lines, None),
            "edit to conflict": await editor.edit([*lines[:at], "P(a0_1) >= 0.9", *lines[at:]], "conflict"),
        }
        await editor.edit([HUGE], None)
        await asyncio.sleep(0.5)
        row["completion while solving a huge model"] = await editor.complete()
        row["edit to error, cancelling that"] = await editor.edit(["P(a) >= 0.1"], "unknown-name")
        for name, seconds in {"cwp lint": lint(path), **row}.items():
            times.setdefault(name, []).append(seconds)
    await editor.stop()
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, lines = Path(folder, "model.cwp"), model(options.lines)
        path.write_text("\n".join(lines))
        times = asyncio.run(measure(path, lines, options.rounds))
    ratios = {name: statistics.median(own) / statistics.median(times["cwp lint"]) for name, own in times.items()}
    print(f"{len(lines):,} lines, {options.rounds} rounds{'median':>24}{'worst':>10}  of lint")
    for name, own in times.items():
        print(f"{name:38}{statistics.median(own) * 1000:5.0f} ms{max(own) * 1000:7.0f} ms{ratios[name]:9.2f}")
    return int(max(ratios["edit to error"], ratios["edit to all clear"]) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
