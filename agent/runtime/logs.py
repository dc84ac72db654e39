"""One JSON object a line. A fault is logged by kind and place, as its text may quote a message."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

# Once installed, a logger named "tools" is another program's.
_IS_INSTALLED = __name__.startswith("plainplan.")
_OURS = ("plainplan",) if _IS_INSTALLED else ("agent", "tools", "language", "ui", "cli")
_USUAL = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        # A library's message may hold an address or a query; the place it came from is enough.
        if record.name.partition(".")[0] in _OURS:
            line["event"] = record.getMessage()
            line |= {key: value for key, value in vars(record).items() if key not in _USUAL}
        else:
            line["event"] = f"{record.filename}:{record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[-8:]
            line["error"] = type(error).__name__
            line["frames"] = [f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in frames]
        return json.dumps(line, ensure_ascii=False, default=str)


def log_to(handler: logging.Handler) -> None:
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.captureWarnings(True)  # a library's warning would land among the progress lines
    for package in _OURS:
        logging.getLogger(package).setLevel(logging.INFO)
