"""Wall-clock measurements, and their format."""

import statistics
import time

# A median is taken over fewer samples once they have used this much time. It bounds the whole run.
MAX_SAMPLING_SECONDS = 0.6


def measure_ms(action, *arguments):
    """Return the milliseconds of one `action(*arguments)`."""
    start_time = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - start_time)


def measure_median_ms(action, inputs, max_seconds=MAX_SAMPLING_SECONDS):
    """Return the median milliseconds of `action` on each of `inputs`, stopping after `max_seconds`."""
    times = []
    for argument in inputs:
        times.append(measure_ms(action, argument))
        if sum(times) > 1000 * max_seconds:
            break
    return statistics.median(times)


def format_ms(*times):
    """Return a table cell for `times` in milliseconds."""
    return " / ".join(f"{ms:.1f}" if ms < 20 else f"{ms:,.0f}" for ms in times) + " ms"
