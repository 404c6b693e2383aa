"""Reading what a release wrote, and small projects to release."""

import json
import shutil
from io import BytesIO
from pathlib import Path

import pyarrow.parquet
from samples import write_rows

FORMAT_1 = Path(__file__).parent / "format1_all_types"


def task_of(cli, name="eng/sentiment", count=4, file="test.jsonl"):
    """Its texts begin with the task's name."""
    language, _, folder = name.partition("/")
    cli("new-task", "sentiment", "--lang", language, "--name", folder)
    rows = ({"text": f"{name} says number {n}", "label": n % 2} for n in range(count))
    cli("import", name, write_rows(file, rows))


def erase_one(cli, task):
    item = cli.items(task)[0]
    cli("redact", "--item", item["id"], "--yes")
    return item["sentence"]


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rows_of(content):
    return pyarrow.parquet.read_table(BytesIO(content)).to_pylist()


def rows(path):
    content = Path(path).read_bytes()
    return rows_of(content) if content[:4] == b"PAR1" else [*map(json.loads, content.splitlines())]


def text_of(contents):
    """Parquet is compressed, so it is read first."""
    return "\n".join(str(rows_of(c)) if c[:4] == b"PAR1" else c.decode() for c in contents)


def everything_in(folder):
    return text_of(files(folder).values())


def configs(folder="out"):
    return sorted(path.name for path in Path(folder, "data").iterdir())


def open_format_1():
    shutil.copytree(FORMAT_1 / "project", ".", dirs_exist_ok=True)
