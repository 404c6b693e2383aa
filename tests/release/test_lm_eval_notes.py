from samples import rows_for, sentiment, task, write_rows


def test_only_a_task_that_people_must_score_is_left_out(cli):
    sentiment(cli, 4, labelled=True, file="test.jsonl")
    cli("new-task", "chat", "--lang", "eng")
    cli("import", "chat", write_rows("test.jsonl", rows_for(task("chat").type, 3)))
    said = cli("export", "out", "--format", "lm-eval").stdout.splitlines()
    assert [line.partition(":")[0] for line in said if "only people" in line] == ["chat"]
    alone = cli("export", "out", "--format", "lm-eval", "--task", "chat", fails=True)
    assert "nothing for the harness" in alone.stderr
