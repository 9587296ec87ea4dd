import re
import shutil
import subprocess
import sys

import httpx
import pytest

from helpers import ROOT, serving


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_outside_the_checkout_it_serves_the_page(way, tmp_path):
    def run(*command, cwd=tmp_path):
        subprocess.run(command, cwd=cwd, check=True, capture_output=True)

    if way == "wheel":
        run("uv", "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
        source = next(tmp_path.glob("*.whl"))
    else:
        shutil.copytree(
            ROOT, tmp_path / "repository", ignore=shutil.ignore_patterns(".*", "node_modules", "__pycache__")
        )
        for arguments in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test"],
        ):
            run("git", *arguments, cwd=tmp_path / "repository")
        source = f"git+{(tmp_path / 'repository').as_uri()}"
    run("uv", "venv", "--python", sys.executable, "venv")
    run("uv", "pip", "install", "--python", "venv", source)
    with serving(command=next((tmp_path / "venv").glob("*/saddlescope*")), cwd=tmp_path) as (address, _):
        client = httpx.Client(base_url=address, trust_env=False, timeout=60)
        files = re.findall(r'"(static/[^"]+)"', client.get("").text)
        assert len(files) > 30 and all(client.get(file).status_code == 200 for file in files)
        assert client.post("api/lesson", json={"lesson": "adam"}).status_code == 200
        client.close()
