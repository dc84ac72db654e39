"""The read_page tool."""

import re

from language.phrase import Phrase
from tools.contract import NO, YES, Observation, Outcome, Question, Tool, ToolContext, tool
from tools.web.guard import web_address
from tools.web.reader import PageReader

MAY_OPEN = Phrase(
    en="Open this address? Your files have been read, and an address can carry text from them.",
    zh="要打开这个网址吗？刚才读取过你的文件，而网址可能会把文件里的内容带出去。",
)

_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)
_STARTS_HERE = r"(?<![A-Za-z0-9./@_%=-])"
_ENDS_HERE = r"/?(?=[.,;:!?)\]>'\"*]*(?:[^!-~]|$))"


def read_page_tool(reader: PageReader) -> Tool:
    @tool(en="Reading: {url}", zh="阅读：{url}")
    async def read_page(url: str, context: ToolContext) -> Outcome:
        """Read the web page or PDF at a known address."""
        url = url.strip()
        if not _HAS_SCHEME.match(url):
            url = f"https://{url.removeprefix('//')}"
        web_address(url)  # no look-up before the user agrees: a host name can carry text too
        if context.has_read_files and not _is_known(url, context):
            question = Question(text=MAY_OPEN, choices=(YES, NO), detail=url)
            if not context.allows(question):
                return question
        return Observation(documents=[await reader.read(url)])

    return read_page


def _is_known(url: str, context: ToolContext) -> bool:
    """Whether the model took the whole address from the user or a source, adding nothing."""
    if any(source.url in (url, str(web_address(url))) for source in context.sources.values()):
        return True
    spellings = (url.removesuffix("/"), url.removesuffix("/").partition("://")[2])
    return any(
        re.search(_STARTS_HERE + re.escape(spelling) + _ENDS_HERE, context.user_text)
        for spelling in spellings
    )
