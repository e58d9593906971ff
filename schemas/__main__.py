"""Write the schemas again from their models: `python -m yester.schemas FOLDER`."""

import json
import sys
from pathlib import Path

from pydantic import BaseModel

from yester.ingest.extraction.model.verifying import RowVerdicts
from yester.models.schema import strict_schema
from yester.records.rows import Rows

MODELS: dict[str, type[BaseModel]] = {"extraction.json": Rows, "row_verdicts.json": RowVerdicts}


def write_schemas(folder: Path) -> None:
    for name, model in MODELS.items():
        text = json.dumps(strict_schema(model), indent=2)
        (folder / name).write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_schemas(Path(sys.argv[1]))
