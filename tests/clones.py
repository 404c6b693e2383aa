"""Git clones of one project, each with a plain record of what has happened as far as it knows."""

import shutil
import subprocess
from dataclasses import dataclass, field
from typing import NamedTuple

from benchbuild.curate.ledger import Ledger
from benchbuild.project.folders import Project


class Consent(NamedTuple):
    number: int
    person: str
    agrees: bool
    after: frozenset  # the numbers of the answers that are known to be earlier


class Judged(NamedTuple):
    number: int
    task: str
    step: str
    item: str
    text: str
    person: str
    rejects: bool
    declined: frozenset  # who had declined when the item was shown


class Undone(NamedTuple):
    task: str
    step: str
    target: str


class ErasedText(NamedTuple):
    text: str


class ErasedName(NamedTuple):
    name: str
    alias: str


class Withheld(NamedTuple):
    task: str


class Released(NamedTuple):
    task: str
    config: str


@dataclass
class Clone:
    root: object
    facts: set = field(default_factory=set)

    @property
    def project(self):
        return Project(self.root)

    def tasks(self):
        """By the name that each had at first."""
        return {each.name.removesuffix("-renamed"): each for each in self.project.tasks()}

    def known(self, kind):
        return [fact for fact in self.facts if type(fact) is kind]

    def name_of(self, person):
        return next((e.alias for e in self.known(ErasedName) if e.name == person), person)

    def declined(self):
        answers = self.known(Consent)
        answered_again = {number for each in answers for number in each.after}
        return {a.person for a in answers if not a.agrees and a.number not in answered_again}

    def is_undone(self, task, step):
        undos = (each for each in self.known(Undone) if (each.task, each.target) == (task, step))
        return any(not self.is_undone(task, each.step) for each in undos)

    def state(self):
        return {
            name: {r.id: (r.fields, r.verdict, r.split, r.judges) for r in Ledger(task)}
            for name, task in self.tasks().items()
        }

    def git(self, *arguments):
        settings = ["user.name=test", "user.email=test@example.org", "merge.directoryRenames=true"]
        options = [word for setting in settings for word in ("-c", setting)]
        done = subprocess.run(["git", *options, *arguments], cwd=self.root, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Work")

    def copy(self, root):
        shutil.copytree(self.root, root)
        return Clone(root, set(self.facts))

    def pull(self, other):
        self.git("pull", "--no-rebase", "--no-edit", str(other.root), "main")
        self.facts |= other.facts
