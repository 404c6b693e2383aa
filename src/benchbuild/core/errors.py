"""Errors in the input, which the user can fix."""

from collections.abc import Sequence

MOST_FAULTS_SHOWN = 50


class UserError(Exception):
    """Says where, what is wrong and what to do. Shown without a traceback."""

    @classmethod
    def listing(cls, faults: Sequence[str], closing: str = "") -> "UserError":
        """Many faults in one message, so that they can all be fixed at once."""
        lines = list(faults[:MOST_FAULTS_SHOWN])
        if len(faults) > MOST_FAULTS_SHOWN:
            lines.append(f"... and {len(faults) - MOST_FAULTS_SHOWN:,} more")
        return cls("\n".join([*lines, closing]).strip())
