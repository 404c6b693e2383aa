"""`status`."""

from benchbuild.cli.options import AnyTask, AsJson


def status(task: AnyTask = None, as_json: AsJson = False) -> None:
    """Show each task's way to done, and the next command."""
    from benchbuild.cli.output import say_json, say_notes
    from benchbuild.cli.render.status import say_status
    from benchbuild.project.folders import Project
    from benchbuild.workflows import status as workflow

    project = Project.find()
    project.check_journals()
    statuses = workflow.status([project.task(task)] if task else project)
    if as_json:
        say_notes((line for each in statuses for line in each.damage), error=True)
        say_json([statuses[0] if task else statuses])
    else:
        say_status(statuses)
