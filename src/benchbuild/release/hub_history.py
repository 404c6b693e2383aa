"""Searching a Hub repository's history for secrets, and squashing it.

The Hub squashes one branch. Tags, other branches and pull requests keep their own commits.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256

from huggingface_hub import HfApi, RepoFile

from benchbuild.release.old_revisions import Secrets

MAIN = "main"
_VERSION_TAG = re.compile(r"v\d+\.\d+\.\d+")


@dataclass
class History:
    api: HfApi
    repo_id: str
    secrets: set[str] = field(default_factory=set)  # the kinds that it holds
    tags: list[str] = field(default_factory=list)  # that a squash deletes
    copies: list[str] = field(default_factory=list)  # the branches that the Hub's viewer makes
    others: list[str] = field(default_factory=list)  # branches and pull requests with secrets
    large_files: set[str] = field(default_factory=set)  # the hashes of the files with secrets

    @classmethod
    def search(
        cls, api: HfApi, repo_id: str, secrets: Secrets, fetch: Callable[[str, str], bytes]
    ) -> "History":
        """`fetch` takes a path and a commit. Each version of a file is fetched once."""
        history = cls(api, repo_id)
        in_file: dict[tuple[str, str], set[str]] = {}
        in_commit: dict[str, set[str]] = {}

        def search_file(file: RepoFile, commit: str) -> set[str]:
            if (key := (file.path, file.blob_id)) not in in_file:
                content = fetch(file.path, commit)
                in_file[key] = secrets.within(file.path, content)
                if in_file[key]:
                    history.large_files.add(sha256(content).hexdigest())
            return in_file[key]

        def search_commit(commit: str) -> set[str]:
            if commit not in in_commit:
                tree = api.list_repo_tree(
                    repo_id, recursive=True, revision=commit, repo_type="dataset"
                )
                files = (each for each in tree if isinstance(each, RepoFile))
                ours = (f for f in files if secrets.may_be_in(f.path))
                in_commit[commit] = {kind for file in ours for kind in search_file(file, commit)}
            return in_commit[commit]

        refs = api.list_repo_refs(repo_id, repo_type="dataset", include_pull_requests=True)
        history.copies = [ref.ref for ref in refs.converts]
        for ref in (*refs.branches, *refs.tags, *(refs.pull_requests or ())):
            commits = api.list_repo_commits(
                repo_id, repo_type="dataset", revision=ref.target_commit
            )
            found = {kind for commit in commits for kind in search_commit(commit.commit_id)}
            history.secrets |= found
            if ref in refs.tags:
                if found or _VERSION_TAG.fullmatch(ref.name):
                    history.tags.append(ref.name)
            elif found and ref.ref != f"refs/heads/{MAIN}":
                history.others.append(ref.ref)
        return history

    def squash(self, message: str, kept: set[str]) -> None:
        """Leave only the newest commit. `kept` are the hashes of its files."""
        api, repo_id = self.api, self.repo_id
        for tag in self.tags:
            api.delete_tag(repo_id, tag=tag, repo_type="dataset")
        for branch in self.copies:
            api.delete_branch(repo_id, branch=branch, repo_type="dataset")
        api.super_squash_history(repo_id, branch=MAIN, commit_message=message, repo_type="dataset")
        # The Hub drops them by itself, but promises that only within 36 hours.
        stored = api.list_lfs_files(repo_id, repo_type="dataset")
        to_delete = [file for file in stored if file.file_oid in self.large_files - kept]
        api.permanently_delete_lfs_files(
            repo_id, to_delete, rewrite_history=False, repo_type="dataset"
        )
