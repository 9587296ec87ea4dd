"""uv run --group peers python -m benchmarks [name ...]"""

import importlib
import sys

NAMES = ["paths", "maps", "critical", "lowest", "data", "tables", "server", "classroom", "memory", "page", "interfaces"]

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    importlib.import_module(f"benchmarks.{name}").main()
