"""Pages that stand in front of the real one: bot checks, login walls and script shells."""

import re

from language.phrase import Phrase

BOT_CHECK = Phrase(
    en="{host} asks visitors to prove that they are human. Try another source.",
    zh="{host} 要求访客进行人机验证。请换一个来源。",
)
LOGIN_WALL = Phrase(
    en="{host} shows this page only after signing in. Try another source.",
    zh="{host} 的这个页面要登录后才能查看。请换一个来源。",
)
SCRIPT_SHELL = Phrase(
    en="The page at {host} has no text, or shows it only in a browser. Try another source.",
    zh="{host} 的这个页面没有文字，或者只能在浏览器里显示。请换一个来源。",
)

# Walls are short; an article that merely speaks of them is not. Chinese counts threefold.
_LONGEST_WALL_BYTES = 900

_SIGNS = {
    BOT_CHECK: (
        r"(?:verify|verifying|confirm|prove|make sure) (?:that )?you(?: are|['’]re) "
        r"(?:a human|human|not a (?:ro)?bot)|are you a (?:robot|human)|checking your browser"
        r"|^just a moment\W*$|^attention required|^access denied\W*$|unusual traffic from your"
        r"|complete the (?:following )?(?:captcha|challenge|security check)|cookies to continue"
        r"|请(?:先)?(?:完成|进行|通过).{0,6}验证|请输入.{0,4}验证码|[拖滑]动.{0,4}滑块"
        r"|^.{0,4}(?:安全|人机)验证$|访问过于频繁|当前环境异常"
    ),
    LOGIN_WALL: (
        r"(?:sign|log) ?in to (?:continue|view|read|see)|subscribe to (?:continue|read)"
        r"|must be (?:logged|signed) in|^(?:please )?(?:sign|log) ?in\W*$|^login required"
        r"|请先?登录后?(?:再|查看|继续|\W*$)|登录后(?:即?可|才能)?(?:查看|阅读|继续|访问)"
        r"|^(?:用户|账号)?登录$"
    ),
    SCRIPT_SHELL: (
        r"(?:please|need to|must) (?:enable|turn on) (?:javascript|js)\b|without javascript enabled"
        r"|javascript is (?:required|disabled|not available)|(?:app|site|page) requires javascript"
        r"|(?:请|需要)(?:启用|开启) ?javascript|\A\W*(?:loading|正在加载|加载中)\W*\Z"
    ),
}


def wall_in(title: str, text: str) -> Phrase | None:
    """What stands in the way, with a {host} gap; None for a page with something to say."""
    if len(text.encode()) > _LONGEST_WALL_BYTES:
        return None
    for wall, signs in _SIGNS.items():
        if re.search(signs, title, re.IGNORECASE) or re.search(signs, text, re.IGNORECASE):
            return wall
    return SCRIPT_SHELL if text in ("", title) else None
