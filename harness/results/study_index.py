"""Which trials `optuna.db` holds, by SQL alone, since Optuna is slow to import."""

import sqlite3
from contextlib import closing
from pathlib import Path

ENDED = """
SELECT study_name, number FROM trials JOIN studies USING (study_id)
WHERE state IN ('COMPLETE', 'PRUNED', 'FAIL')
"""


def ended_in(path: Path) -> set[tuple[str, str, int]]:
    """The task, model and number of each ended trial. `ValueError` if the file is damaged."""
    path.stat()  # Connecting would create it.
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            (verdict,) = database.execute("PRAGMA integrity_check").fetchone()
            rows = database.execute(ENDED).fetchall()
    except sqlite3.Error as error:
        raise ValueError(error) from None
    if verdict != "ok":
        raise ValueError(verdict)
    return {(*name.partition("/")[::2], number) for name, number in rows}
