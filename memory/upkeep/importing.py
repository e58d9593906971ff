"""Makes a new space from an export, whole or not at all."""

from dataclasses import replace
from pathlib import Path

from yester.records.report import OnProgress, Report
from yester.resources import Resources
from yester.upkeep.consolidating import start_run, with_image
from yester.upkeep.exporting import load_export
from yester.upkeep.scrubbing import settle


def import_space(resources: Resources, path: Path, on_progress: OnProgress) -> Report:
    resources.space.require_new()
    with resources.space.staged(resources.embedder) as draft:
        load_export(draft, path)
        run = replace(start_run(resources, "rebuild", on_progress=on_progress), space=draft)
        run.mend()
        report = run.finish()
        settle(draft, resources.embedder)
    return with_image(resources.space, report)
