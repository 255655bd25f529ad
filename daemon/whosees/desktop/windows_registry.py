"""Access to the Windows registry under HKEY_CURRENT_USER."""

import sys
from contextlib import suppress

if sys.platform == "win32":
    import winreg

    def set_value(key: str, name: str, value: str) -> None:
        """Set the string value `name` of `key` to `value`, creating the key if needed."""
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, key) as handle:
            winreg.SetValueEx(handle, name, 0, winreg.REG_SZ, value)

    def get_value(key: str, name: str) -> str | None:
        """Return the value `name` of `key`, or None if it does not exist."""
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as handle:
            return str(winreg.QueryValueEx(handle, name)[0])
        return None

    def remove_value(key: str, name: str) -> None:
        """Delete the value `name` of `key`, if it exists."""
        with suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, key) as handle:
            winreg.DeleteValue(handle, name)

    def remove_key(key: str) -> None:
        """Delete `key`, if it exists."""
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
