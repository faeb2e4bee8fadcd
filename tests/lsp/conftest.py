"""One server for each module, and files that a test opens in it."""

import pytest
import pytest_asyncio
from lsp_support import File, modern, start, stop


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    # No test waits for this budget to run out, and a busy machine must not make one.
    client = await start(modern(), "--stdio", "--budget", "3600", root=root)
    client.root = root
    yield client
    await stop(client)


@pytest.fixture
def folder(client, tmp_path):
    (client.root / tmp_path.name / "ö x").mkdir(parents=True)
    return client.root / tmp_path.name / "ö x"


@pytest_asyncio.fixture(loop_scope="module")
async def edit(client, folder):
    opened = []

    def edit(text, name="model.cwp"):
        opened.append(File(client, name if ":" in name else folder / name, text))
        return opened[-1]

    yield edit
    for file in opened:
        file.close()
    assert client.messages == []
