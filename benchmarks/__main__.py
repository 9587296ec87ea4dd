"""uv run --group peers python -m benchmarks [name ...]"""

import importlib
import sys

NAMES = [
    "paths", "maps", "methods", "critical", "lowest", "data", "tables", "server", "classroom", "memory", "page",
    "interfaces", "networks", "models",
]  # fmt: skip

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    importlib.import_module(f"benchmarks.{name}").main()
