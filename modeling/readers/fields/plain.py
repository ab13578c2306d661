"""Titles, names and venues as plain text, without tags, entities or LaTeX."""

import html
import re
from functools import cache
from typing import Any
from unicodedata import normalize

_MAX_LATEX = 2_000  # Characters. No title is longer, and the decoder is slow on long input.

_MARKUP = re.compile(r"[<&\\$]")
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{2,31};)")
_ANY_TAG = re.compile(r"</?(?:[a-z]+:)?[a-z][a-z-]*(?:\s[^<>]*+)?/?>")
# Only tags that publishers use, since a title may be about "<table>" or "List<T>".
_FORMATTING = re.compile(
    r"</?(?:(?:jats|mml|ce|sb|xhtml):[\w-]+|[abipu]|em|strong|su[bp]|inf|(?:sub|super)script|span|"
    r"scp?|italic|bold|roman|underline|emphasis|tt|font|small|h[1-6]|title|math|m[inos]|mrow|"
    r"msu[bp]|mtext|tex|tex-math|(?:inline-)?formula|named-content)(?:\s[^<>]*+)?/?>",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_SUPERSCRIPT_TAG = re.compile(r"<(?:\w+:)?sup>([-+−\d]+)</(?:\w+:)?sup>", re.IGNORECASE)
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")

# "$5 or $6" is no formula: it has a space before its second sign and a digit after it.
_FORMULA = re.compile(r"(?<!\\)\$+((?=[^$]*[\\^_])[^$]+|[^\s$](?:[^$]*[^\s$])?(?=\$+(?!\d)))\$+")
_COMMAND = re.compile(r"""\\[A-Za-z`'^~"=.&%_#$(]""")
_POWER = re.compile(r"\^(?:\{([-+\d]+)\}|([-+\d]))")
_LITERAL = re.compile(r"(?<!\\)[&%#$]|(?<!\S)~")
_DECLARATIONS = ("it", "bf", "em", "rm", "sc", "sf", "sl", "tt", "cal", "relax", "left", "right")
_SYMBOLS = {"textless": "<", "textgreater": ">", "textquotesingle": "'", "textunderscore": "_"}

_TEX_ACCENTS = dict(zip("`'^~\"cv", "\u0300\u0301\u0302\u0303\u0308\u0327\u030c", strict=True))
_TEX_ACCENT = re.compile(r"""\\([`'^~"]|[cv](?=[{ ])) ?\{?\\?([A-Za-z])\}?""")


def plain(text: str, any_tag: bool = False) -> str:
    """One line without markup. With `any_tag`, as for names, tags of every kind are removed."""
    if _MARKUP.search(text):
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
        text = _LINE_BREAK.sub(" ", text)
        if any_tag:
            text = _ANY_TAG.sub("", text.replace("><", "> <"))
        elif "</" in text:
            text = _SUPERSCRIPT_TAG.sub(lambda m: m[1].translate(_SUPERSCRIPTS), text)
            text = _FORMATTING.sub("", text)
        if _COMMAND.search(text) or (len(text) < _MAX_LATEX and _FORMULA.search(text)):
            text = from_latex(text)
    return " ".join(text.split())


def from_latex(text: str) -> str:
    """A title or name in LaTeX as Unicode. Exports leave &, % and $ unescaped, so those stay."""
    if len(text) >= _MAX_LATEX or not ("\\" in text or "$" in text):
        return light_latex(text)
    parts = _FORMULA.split(text)
    parts[::2] = (_LITERAL.sub(_escaped, prose) for prose in parts[::2])
    parts[1::2] = (_formula(_LITERAL.sub(_escaped, formula)) for formula in parts[1::2])
    try:
        return normalize("NFC", " ".join(_decoder().latex_to_text("".join(parts)).split()))
    except (RecursionError, LookupError, TypeError, AttributeError, ValueError):
        return light_latex(text)  # The decoder fails on a command that lacks its arguments.


def light_latex(text: str) -> str:
    """Accents, escapes and protective braces resolved, and formulas left as they are."""
    text = _TEX_ACCENT.sub(lambda m: m[2] + _TEX_ACCENTS[m[1]], text)
    text = re.sub(r"\\([&%_#])", r"\1", text)
    return " ".join((text if "\\" in text else re.sub("[{}]", "", text)).split())


def _escaped(match: re.Match[str]) -> str:
    return r"{\textasciitilde}" if match[0] == "~" else "\\" + match[0]


def _formula(latex: str) -> str:
    """Subscripts join the line, as in CO2. Powers are raised, so that 10^3 does not read as 103."""
    latex = _POWER.sub(lambda m: "{" + (m[1] or m[2]).translate(_SUPERSCRIPTS) + "}", latex)
    return "{" + re.sub(r"(?<!\\)_", "{}", latex) + "}"


def _unknown_command(node: Any) -> str:
    """A command with an argument is formatting. A bare one may be no LaTeX at all, as in a path."""
    has_argument = node.parsing_state.s.startswith("{", node.pos + node.len)
    return "" if has_argument else f"\\{node.macroname}{node.macro_post_space}"


@cache
def _decoder() -> Any:
    from pylatexenc import latex2text  # Slow to import, and most files have no LaTeX.

    context = latex2text.get_default_latex_context_db()
    known = dict.fromkeys(_DECLARATIONS, "") | _SYMBOLS
    macros = [latex2text.MacroTextSpec(name, text) for name, text in known.items()]
    # The library would write these in mathematical alphabets, which no search would find.
    fonts = ("mathbf", "mathit", "mathsf", "mathtt", "mathcal", "mathbb", "mathscr", "mathfrak")
    macros += (latex2text.MacroTextSpec(name, discard=False) for name in (*fonts, "texttt", "mbox"))
    context.add_context_category("titles", macros=macros, prepend=True)
    context.set_unknown_macro_spec(latex2text.MacroTextSpec("", _unknown_command))
    return latex2text.LatexNodes2Text(context)
