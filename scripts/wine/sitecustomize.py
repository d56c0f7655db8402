"""Keeps Windows Python away from two system functions that Wine 8 lacks. The library has a fallback for each."""

import sys

if sys.platform == "win32":
    import _winapi

    del _winapi.CopyFile2  # type: ignore[attr-defined, unused-ignore]
    sys.modules["_wmi"] = None  # type: ignore[assignment]
