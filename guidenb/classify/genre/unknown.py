"""Pages that have no genre: empty shells and bot checks."""

import re

from guidenb.pages.parsing import Element
from guidenb.pages.text import width

# Widths of the whole page's text. A real page that speaks of captchas is far longer.
_SHELL = 60
_NOTICE = 400
_CHECK = 1200

_NEEDS_SCRIPTS = re.compile(
    r"(enable|activate|turn on|requires?|needs?|without) javascript"
    r"|javascript\W{0,2}(is |must be |seems to be )?(required|disabled|enabled|not |を有効|が無効)"
)
_ASKS_FOR_PROOF = re.compile(
    r"just a moment|one more step|attention required|pardon our interruption|security check"
    r"|checking (your browser|if the site)|(browser|human|bot|security) verification"
    r"|(verify|verifying|confirm|prove|sure)( that)? you(.re| are)( not)?( an?)? (human|robot|bot)"
    r"|are you (an? )?(human|robot|bot)|not a (ro)?bot|robot (check|or human)|press (&|and) hold"
    r"|(unusual|suspicious|automated) (traffic|activity|requests|access)|ddos protection"
    r"|(complete|solve) (the|this) (captcha|challenge|puzzle)|characters you see"
    r"|access (to this page has been )?denied|you have been blocked|too many requests"
    r"|request (was )?(blocked|rejected|unsuccessful)|403 forbidden"
    r"|ロボットでは|人間であること|アクセスが(拒否|制限)|人机验证|安全验证|로봇이 아닙"
    r"|kein roboter|ein mensch sind|pas un robot|êtes (un )?humain|no (soy|eres) un robot|не робот"
)
_CHALLENGE = "[id*=captcha i], [class*=captcha i], [id^=challenge], .cf-turnstile"


def why_unknown(body: Element, headline: str, text: str, frame: str, scripted: bool) -> str | None:
    """Why the page has no genre, given its content's `text` and that of its menus, or None."""
    if len(text) + len(frame) > 4 * _CHECK:
        return None
    printed = " ".join(f"{text} {frame}".lower().split())
    size = width(printed)
    if size < _CHECK and _ASKS_FOR_PROOF.search(f"{headline.lower()} {printed}"):
        return "it is a bot check"
    if size < _NOTICE and body.select_one(_CHALLENGE) is not None:
        return "it is a bot check"
    if not size or (size < _SHELL and scripted):
        return "it is an empty shell"
    if size < _NOTICE and _NEEDS_SCRIPTS.search(printed):
        return "it is an empty shell"
    return None
