"""A profile from real editing times: `calibrate(engine, "times.csv").profile`."""

from segscore.planning.calibrating.calibration import (
    CalibrateOptions,
    CalibrationResult,
    RelativeErrors,
    calibrate,
)
from segscore.planning.calibrating.timings import Timing, read_timings

__all__ = [
    "CalibrateOptions",
    "CalibrationResult",
    "RelativeErrors",
    "Timing",
    "calibrate",
    "read_timings",
]
