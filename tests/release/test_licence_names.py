import json
from pathlib import Path

import pytest
from samples import sentiment, write_rows

from benchbuild.release.card import Card
from benchbuild.release.licence_names import on_card


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ("CC BY-SA 4.0", "cc-by-sa-4.0"),
        ("CC-BY-2.0", "cc-by-2.0"),
        ("ODbL-1.0", "odbl"),
        ("GPL-3.0-or-later", "gpl-3.0"),
        ("GFDL-1.3", "gfdl"),
        ("CC0", "cc0-1.0"),
    ],
)
def test_a_licence_on_the_hubs_list(given, named):
    assert on_card([given]) == {"license": named}


def test_one_that_is_not_on_the_list_keeps_its_name(cli):
    mlcroissant = pytest.importorskip("mlcroissant")
    sentiment(cli, 1)
    for split, licence in (("test", "MIT"), ("dev", "Our Own Terms (v2)")):
        rows = write_rows(f"{split}.jsonl", [{"text": f"In {split}", "label": 1}])
        cli("import", "sentiment", rows, "--licence", licence)
    cli("export", "out")
    card = Card.parse(Path("out/README.md").read_text("utf-8")).metadata
    assert (card["license"], card["license_name"]) == (["mit", "other"], "our-own-terms-v2")
    assert json.loads(Path("out/croissant.json").read_bytes())["license"] == [
        "https://spdx.org/licenses/MIT.html",
        {"@type": "sc:CreativeWork", "name": "Our Own Terms (v2)"},
    ]
    assert len(mlcroissant.Dataset(Path("out/croissant.json").resolve()).metadata.license) == 2
