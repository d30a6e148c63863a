"""Has schemathesis send the service requests, valid or not, made from its OpenAPI document. It fails on any 5xx.

pip install schemathesis
python benchmarks/service_fuzz.py [--examples 100] [--seed 1]
"""

import argparse
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from scratch import scratch_database

from graphmem import Database, Memory
from graphmem.service import create_app, web_server

# Random values here would have nearly every request refused before its body is looked at.
CONFIGURATION = """
[parameters]
"query.user_id" = "{user}"
"query.project" = "default"
"query.timezone" = "America/Denver"
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", default="100", help="for each method")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--home", type=Path, help="a folder for a scratch server that is kept between runs")
    options, user = parser.parse_args(), uuid.uuid4().hex
    with (
        scratch_database(options.home),
        web_server.in_background(create_app()) as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        Memory(user_id=user).store("Ana Ruiz works at Acme.")
        secret = Database().create_token(user).secret
        Path(folder, "schemathesis.toml").write_text(CONFIGURATION.format(user=user))
        command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
        command += [f"{url}/openapi.json", "--header", f"Authorization: Bearer {secret}", "--phases", "fuzzing"]
        command += ["--checks", "not_a_server_error,response_schema_conformance", "--request-timeout", "120"]
        command += ["--max-examples", options.examples, "--seed", options.seed, "--suppress-health-check", "all"]
        return subprocess.run(command, cwd=folder).returncode


if __name__ == "__main__":
    sys.exit(main())
