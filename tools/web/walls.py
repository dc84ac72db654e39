"""Pages that stand in front of the real one, as far as their markup shows it.

A wall that only its words give away is short, and the model can tell what it is.
"""

from typing import Any

from language.phrase import Phrase

BOT_CHECK = Phrase(
    en="{host} asks visitors to prove that they are human. Try another source.",
    zh="{host} 要求访客进行人机验证。请换一个来源。",
)
LOGIN_WALL = Phrase(
    en="{host} shows this page only after signing in. Try another source.",
    zh="{host} 的这个页面要登录后才能查看。请换一个来源。",
)

_LONGEST_WALL_BYTES = 300  # of all its text but links and controls
_CHALLENGE_WIDGETS = (
    "//*[@data-sitekey or @id='challenge-form' or @id='px-captcha' or @class='cf-turnstile']"
    "|//script[contains(@src, '/challenge-platform/h/')]|//iframe[contains(@src, 'captcha')]"
)
_OWN_WORDS = (
    "//body//text()[not(ancestor::a|ancestor::button|ancestor::label|parent::script|parent::style)]"
)


def wall_in(page: Any) -> Phrase | None:
    """Return what stands in the way, with a {host} gap: a challenge or a password, and no more."""
    if page.xpath("//input[@type='password']"):
        wall = LOGIN_WALL
    elif page.xpath(_CHALLENGE_WIDGETS) and not page.xpath("//textarea"):
        wall = BOT_CHECK
    else:
        return None
    words = " ".join(" ".join(page.xpath(_OWN_WORDS)).split())
    return wall if len(words.encode()) <= _LONGEST_WALL_BYTES else None
