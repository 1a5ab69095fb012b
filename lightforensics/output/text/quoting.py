"""A command as text to paste into a shell. A photo's name comes from a stranger, so none of it may run."""

import re
import shlex

_PLAIN = re.compile(r"\w[\w.-]*|[\w-]+")  # PowerShell splits -a.jpg at its dot
# Within double quotes PowerShell acts on the first three of these, and cmd on the last. No quoting suits both.
_ACTIVE = re.compile(r'[`"“”„]|\$(?![\\/])|%(?=.*%)')


def command_line(words: list[str], photo: str, *, windows: bool) -> str:
    r"""On Windows it suits both cmd and PowerShell, with the wildcard ? for what either would act on.

    >>> print(command_line(["check", "--region", "1,2,3,4"], r"C:\Tom & Ann\it's $(x).jpg", windows=True))
    check --region "1,2,3,4" "C:\Tom & Ann\it's ?(x).jpg"
    >>> print(command_line(["check"], "-it's.jpg", windows=False))
    check -- '-it'"'"'s.jpg'
    """
    words = [*words, "--"] if photo.startswith("-") else words
    if not windows:
        return shlex.join([*words, photo])
    return " ".join(word if _PLAIN.fullmatch(word) else f'"{word}"' for word in [*words, _ACTIVE.sub("?", photo)])
