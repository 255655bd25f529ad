"""The daemon's log, which records the location of a failure but never user data."""

import logging
import sys
import threading
import traceback


class RedactingFormatter(logging.Formatter):
    """Omits exception messages, warnings and third-party messages: they may contain names, tags or tokens."""

    def format(self, record: logging.LogRecord) -> str:
        is_own_logger = record.name.partition(".")[0] == "whosees"
        text = (
            record.getMessage() if is_own_logger else f"in {record.name}, {record.filename}:{record.lineno}"
        )
        if record.exc_info and (error := record.exc_info[1]):
            text += f": {type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"
        return f"{self.formatTime(record)} {record.levelname} {text}"


def configure_logging() -> None:
    """Send redacted log records and uncaught exceptions to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    # On a full disk, logging would otherwise try to print the whole record.
    logging.raiseExceptions = False
    # Any page can send malformed requests, and must not be able to fill the log with them.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
    logger = logging.getLogger("whosees")
    logger.setLevel(logging.INFO)
    sys.excepthook = lambda _, error, __: logger.error("The daemon failed", exc_info=error)
    threading.excepthook = lambda arguments: logger.error("A thread failed", exc_info=arguments.exc_value)
