"""Users' text, made fit for a page, and numbers as readers like them."""

_CONTROLS = bytes({*range(32), 127} - set(b"\t\n\r"))
_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))

Cell = str | int | float | None


def printable(text: str) -> str:
    """Spaces in place of the control characters that HTML and XML forbid."""
    text = text.replace("\ufffe", " ").replace("\uffff", " ")
    return text.encode().translate(_TO_SPACES).decode()  # Several times as fast as a pattern.


def percent(share: float) -> str:
    """A share with about two significant digits: 34%, 3.4%, 0.034%."""
    if 0 < share < 1e-6:
        return "<0.0001%"
    return f"{share:.0%}" if share >= 0.0995 else f"{100 * share:.2g}%"


def points(change: float, decimals: int | None = None) -> str:
    """A difference of shares in percentage points, with its sign: +12, −0.34."""
    size = 100 * abs(change)
    decimals = 0 if decimals is None and not 0.001 <= size < 9.95 else decimals
    digits = f"{size:.2g}" if decimals is None else f"{size:.{decimals}f}"
    return ("+" if change > 0 else "−") + digits if float(digits) else digits


def number(value: float) -> str:
    """Whole numbers in full, others to three significant digits."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 article, 8,121 articles."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    """The text, cut at a word where it is too long."""
    if len(text) <= length:
        return text
    return text[:length].rsplit(" ", 1)[0].rstrip(",;:. ") + "…"
