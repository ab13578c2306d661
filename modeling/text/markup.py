"""Blank out what is not prose, leaving every other character where it was.

Positions are kept so that the site can mark words in the original text. Each rule has a trigger,
a substring that is far quicker to look for than its pattern, and no pattern rescans what it has
passed, so hostile text costs no more than ordinary text.
"""

import html
import re
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

GLUE = "\N{SUBSTITUTE}"
"""Replaces a character that the tokenizer is to skip, such as a hyphen inside a broken word."""

_NOTICE_LENGTH = 300  # Characters. Publishers' copyright lines are shorter, and lie at the ends.
_CLAUSE = re.compile(r"\A[^\n]{1,120}?(?:[a-z]{2}\.|\(s\)\.|\.[A-Z]\.|$)", re.MULTILINE)


def _blank(match: re.Match[str]) -> str:
    return ".".ljust(len(match[0]), GLUE)


def _glue(match: re.Match[str]) -> str:
    return GLUE * len(match[0])


def _entity(match: re.Match[str]) -> str:
    letters = html.unescape(match[0])
    return letters.ljust(len(match[0]), GLUE) if letters.isalpha() else _blank(match)


def _accent(match: re.Match[str]) -> str:
    return (match[1] or match[2]).ljust(len(match[0]), GLUE)


def _notice(match: re.Match[str]) -> str:
    """A notice near the end of a text runs to the end; elsewhere it is one sentence."""
    if match.end() == len(match.string) and match.start() > 0:
        return _blank(match)
    return _CLAUSE.sub(_blank, match[0], count=1)


class _Rule(NamedTuple):
    kind: str
    trigger: str
    pattern: re.Pattern[str]
    replace: Callable[[re.Match[str]], str]


def _rule(
    kind: str, trigger: str, pattern: str, replace: Callable[[re.Match[str]], str] = _blank
) -> _Rule:
    return _Rule(kind, trigger, re.compile(pattern, re.DOTALL), replace)


_TAGS, _LATEX, _LINKS = "HTML or XML", "LaTeX", "web addresses"
_NOTICES, _HYPHENS = "copyright lines", "hyphens at line ends"
_MATH = r"(?:mml:math|math|tex-math|inline-formula|formula|script|style)\b"
_ATTRIBUTES = r"""(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>"']++))*+\s*+/?"""
_DISPLAY = (
    r"\{(?:equation|align|eqnarray|gather|multline|displaymath|array|[pbv]?matrix|cases)\*?\}"
)
_ADDRESS = r"""[^\s<>"{}]++"""
_SENTENCE = r"(?:[^.\n]|\.(?!\s|$)){0,400}+"
_REST = rf".{{0,{_NOTICE_LENGTH}}}"

# Indexes such as OpenAlex sometimes hold a publisher's web page where the abstract should be.
_PAGES = "publishers' web pages in place of abstracts"
_PAGE_MARKS = ("Get Citation Alerts", "Search for other works by this author on")

_RULES = (
    *(_rule(_PAGES, mark, r"\A.{1,4000}+\Z") for mark in _PAGE_MARKS),
    _rule(_TAGS, "<", rf"<{_MATH}[^<>]*+>(?:[^<]++|<(?!/?{_MATH}))*+</{_MATH}>"),
    _rule(_TAGS, "<", r"</?(?:\w++:)?(?:sub|inf)>", _glue),
    _rule(_TAGS, "<", rf"<(?:/?[A-Za-z][\w:.-]*+{_ATTRIBUTES}|[?!][^<>]*+)>"),
    _rule(
        _TAGS, "&", r"&(?:amp;)?lt;/?[A-Za-z][\w:.-]*+(?:\s[\w:-]++=[^&<>]*+)?/?(?:&(?:amp;)?gt;|>)"
    ),
    _rule(_TAGS, "&", r"&(?:amp;)?(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});", _entity),
    _rule(_LINKS, "://", rf"http(?:s?)://{_ADDRESS}|ftp://{_ADDRESS}"),
    _rule(_LINKS, "www.", rf"www\.{_ADDRESS}"),
    _rule(_LINKS, "github.", rf"github\.(?:com|io)(?:{_ADDRESS})?"),
    _rule(_LINKS, "@", r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[A-Za-z][\w-]*+)++"),
    _rule(_LATEX, "$", r"\$\$[^$]{1,5000}+\$\$"),
    # Prices are no formula: "$5 or $6" has a space before its second sign and a digit after.
    _rule(
        _LATEX, "$", r"\$(?:(?=\S)[^$]{1,400}+(?<=\S)|(?=[^$]{0,40}[\\^_=])[^$]{1,400}+)\$(?!\d)"
    ),
    # Springer and PubMed Central wrap each formula in a document of its own.
    _rule(_LATEX, "\\", r"\\(?:documentclass|usepackage|setlength)(?:\[[^\[\]]*+\]|\{[^{}]*+\})++"),
    _rule(_LATEX, "\\", r"\\\((?:[^\\]++|\\[^()])*+\\\)"),
    _rule(_LATEX, "\\", r"\\\[(?:[^\\]++|\\[^\[\]])*+\\\]"),
    _rule(_LATEX, "\\", rf"\\begin{_DISPLAY}(?:[^\\]++|\\(?!begin|end))*+\\end{_DISPLAY}"),
    _rule(_LATEX, "\\", r"""\\["'`^~](?:\{([A-Za-z])\}|([A-Za-z]))""", _accent),
    _rule(_LATEX, "\\", r"\\(?:(?:cite[a-z]*+|(?:eq)?ref|label|begin|end)\{[^{}]*+\}|[A-Za-z]++)"),
    _rule(_NOTICES, "ccess article", rf"This is an [Oo]pen[ -][Aa]ccess article{_SENTENCE}"),
    _rule(
        _NOTICES,
        "of this material is permitted",
        rf"Personal use of this material is permitted\.(?:\s++(?:Permission|However){_SENTENCE})?",
    ),
    _rule(_NOTICES, "Published by", rf"(?<=\. )Published by {_SENTENCE}"),
    _rule(
        _NOTICES,
        "Copyright",
        rf"Copyright:?\s(?=©|\([Cc]\)|\d{{4}}|by\s|The\sAuthor){_REST}",
        _notice,
    ),
    _rule(_NOTICES, "©", rf"©{_REST}", _notice),
    _rule(_NOTICES, "(C) ", rf"\(C\) (?=(?:19|20)\d\d\b){_REST}", _notice),
    _rule(_NOTICES, "(c) ", rf"\(c\) (?=(?:19|20)\d\d\b){_REST}", _notice),
    _rule(_NOTICES, "PsycI", r"PsycI(?:NFO|nfo) Database Record"),
    _rule(_NOTICES, "ights reserved", r"All rights reserved|all rights reserved"),
    _rule(_NOTICES, "is protected by", r"This article is protected by copyright"),
    _rule(_HYPHENS, "\n", r"-(?<=[^\W\d_]-)[ \t]*+\r?\n[ \t]*+(?=[^\W\d_A-Z])", _glue),
    _rule(_HYPHENS, "\N{SOFT HYPHEN}", r"\xad(?:[ \t]*+\r?\n[ \t]*+)?", _glue),
)
TRIGGERS = sorted({rule.trigger for rule in _RULES})
"""`mask` leaves a text as it is unless it has one of these."""

_RULES_BY_TRIGGER = [
    (*group, list(rules))
    for group, rules in groupby(_RULES, lambda rule: (rule.trigger, rule.kind == _NOTICES))
]


def mask(text: str) -> tuple[str, set[str]]:
    """The text at its own length without markup, and the kinds of markup that it had."""
    kinds = set()
    ends = text[:_NOTICE_LENGTH] + text[_NOTICE_LENGTH:][-2 * _NOTICE_LENGTH :]
    for trigger, at_ends, rules in _RULES_BY_TRIGGER:
        if trigger in (ends if at_ends else text):
            for rule in rules:
                text, found = rule.pattern.subn(rule.replace, text)
                if found:
                    kinds.add(rule.kind)
    return text, kinds
