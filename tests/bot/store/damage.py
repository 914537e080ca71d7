import sqlite3
import subprocess
from contextlib import closing


def damage(path, table):
    """Overwrite the first page of a table of an SQLite file, and of each of its indexes."""
    with closing(sqlite3.connect(path, timeout=60)) as database:
        pages = database.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name = ?", [table]).fetchall()
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for (page,) in pages:  # from another process, since closing the file here would drop SQLite's locks
        command = ["dd", f"of={path}", "bs=4096", f"seek={page - 1}", "conv=notrunc"]
        subprocess.run(command, input=b"\xff" * 4096, check=True, capture_output=True)
