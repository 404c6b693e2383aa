"""`import`: bring in items that already exist as a table."""

from collections.abc import Mapping, Sequence
from os.path import normcase
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.items import Source, digest
from benchbuild.core.memory import no_collection
from benchbuild.core.progress import FilterCounts
from benchbuild.curate.ingest.earlier_imports import ImportedFile
from benchbuild.curate.ingest.imports import Import
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.people import person_named
from benchbuild.project.task import Task
from benchbuild.sources.hub import is_hub_name, read_hub
from benchbuild.sources.tables.reading import Table, read_tables
from benchbuild.tasks.importing.columns import check_mapping
from benchbuild.tasks.importing.rows import RowOptions, TableReader
from benchbuild.workflows.adding import Added, store_items, tagged


@no_collection()
def import_files(
    task: Task,
    files: Sequence[str | Path],
    options: RowOptions | None = None,
    *,
    config: str | None = None,
    licence: str | None = None,
    credit: str = "",
    tags: Mapping[str, str] | None = None,
    same_file: bool | None = None,
    dry_run: bool = False,
) -> Added:
    """Import files, or Hub data sets by name. If any has a fault, nothing is imported.

    A file that was imported before replaces what it gave then. It is known by its whole path.
    With `same_file`, it is known by its name alone.
    """
    options = options or RowOptions()
    check_mapping(task.type, options.mapping)
    funnel, faults = FilterCounts(), list[str]()
    imported: dict[str, ImportedFile] = {}
    for file in map(str, files):
        on_hub = is_hub_name(file)
        source = Source(file if on_hub else Path(file).name, "", licence or "unknown", credit)
        id = digest(file, config) if on_hub else _file_id(Path(file), task.root)
        read = imported.setdefault(id, ImportedFile(id, source.file))
        read.judges |= {("blind", person_named(name)) for name in options.annotators}
        try:
            score = options.header_score(task.type)
            tables = read_hub(file, config) if on_hub else read_tables(Path(file), score)
            for table in _with_items(tables, source, funnel):
                reader = TableReader(table, task.type, options, source)
                read.columns.update(table.columns)
                read.rows += tagged(reader.read(funnel, faults), tags or {})
                read.gives_splits |= bool(options.split) or "split" in reader.columns
                if reader.has_labels:
                    read.judges.add(("reference", ""))
        except UserError as error:
            faults.append(str(error))
    if faults:
        remedy = "Nothing was imported."
        if any(': label "' in fault for fault in faults):
            remedy += (
                f" Fix such labels in the file, add them to labels in {task.name}/task.toml, "
                "or say what they mean with --labels VALUE=LABEL."
            )
        raise UserError.listing(list(dict.fromkeys(faults)), remedy)
    rows = (row for each in imported.values() for row in each.rows)
    if unlabelled := sum(row.label is None and not row.annotators for row in rows):
        funnel.notes.append(f"Rows without a label: {unlabelled:,}.")
    ledger = Ledger(task)
    step = Import(ledger, list(imported.values()), funnel, same_file).step()
    return store_items(ledger, step, funnel, dry_run=dry_run)


def _file_id(path: Path, root: Path) -> str:
    """Hashed, since a folder's name may be a person's."""
    path, root = path.resolve(), root.resolve()
    whole = digest(normcase(path.as_uri()))
    return f"{whole}-{digest(path.relative_to(root).parts)}" if path.is_relative_to(root) else whole


def _with_items(tables: Sequence[Table], source: Source, funnel: FilterCounts) -> list[Table]:
    """Where some sheets have a header, the others are notes."""
    filled = [table for table in tables if table.rows]
    if not filled:
        raise UserError(f"{source.file}: has no rows")
    headed = [table for table in filled if table.has_header] or filled
    funnel.notes += [f"{t.name}: left out, having no header." for t in filled if t not in headed]
    return headed
