"""Telling a statement of fact from advice, opinion and talk, by its wording."""

import re
from typing import Literal

Tone = Literal["fact", "advice", "talk"]

_TALK = re.compile(
    r"[?？][\"”’)）]?$"
    r"|^(?:hi|hello|hey|thanks|thank you|sorry|sure|of course|certainly|okay|you['’]re welcome"
    r"|good (?:morning|afternoon|evening|luck|question)|great question)\b[^.\d]{0,15}[.!]?$"
    r"|^(?:yes|done)[.!]?$"
    r"|^(?:enjoy|have a|hope|let me know|feel free|happy to|glad)\b"
    r"|\b(?:I|we)(?: (?:could|can|did|do|was|were|am|have) ?(?:not|n['’]t)|['’]m (?:not|unable)"
    r"| can['’]t| (?:was|were|am) unable| found no)\b"
    r"|\bno (?:\w+ )?(?:information|results?|sources?|data|details)\b"
    r"|\b(?:sources?|results?|pages?|search(?:es)?) (?:\w+ )?"
    r"(?:(?:do|does|did) ?(?:not|n['’]t)|failed)"
    r"|\bcould ?(?:not|n['’]t) be (?:found|confirmed|verified|read)|\bnot (?:found|stated)\b"
    r"|^(?:你好|您好|谢谢|好的|当然|不客气|抱歉)[^\d]{0,6}$|^(?:祝|希望|如需|如有|如果你?您?还)"
    r"|(?:[没未]有?能?|无法)(?:查|找|搜索?|检索|获取)到|[查找搜]不到|无法(?:确认|确定|核实|获取|查询)"
    r"|(?:资料|来源|结果)中?(?:没有|并?未)|(?:搜索|查询)失败",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"(?:^|[:：] |^(?:if|when|for|to|before|after)\b[^,]*, )(?:please |also |then |just )?"
    r"(?:bring|wear|pack|consider|try|avoid|remember|make sure|be sure|allow|arrive|take|go|buy"
    r"|keep|ask|don['’]t|do not|always|never|bear in mind|(?:book|check|visit|plan|start|leave|use"
    r"|stay|call|confirm|see|spend|choose) (?:a|an|the|your|with|ahead|early|in|at|for|before|it"
    r"|tickets|online))\b"
    r"|^(?:tips?|advice|here (?:is|are)|here['’]s|below (?:is|are))\b|[:：]$"
    r"|\bI(?:['’]d| would| think| believe| feel| hope| can| will|['’]ll|['’]ve)\b"
    r"|\bI (?:have|wrote|saved)\b"
    r"|\b(?:I|we) (?:\w+ )?(?:recommend|suggest|advise)"
    r"|\b(?:is|are) (?:\w+ )?(?:recommended|advisable)"
    r"|\byou(?:['’]ll| will)? (?:should|might|may|could|want|love|enjoy)\b|\bin my (?:opinion|view)"
    r"|\bit(?:['’]s| is) (?:best|better|wise|a good idea)\b|\bworth (?:a|the|it|\w+ing)\b"
    r"|\b(?:is|are|['’]s|be|makes?) (?:an? |the |really |very |truly |quite )*(?:good|great|lovely"
    r"|beautiful|wonderful|amazing|stunning|ideal|perfect|nice|fun|must|pleasant|excellent|charming"
    r"|(?:best|better) (?:choice|option|time|way|bet))\b"
    r"|(?:^|[，：；我你您更也还]|强烈|比较|因此)(?:建议|推荐|最好|记得|注意(?![:：到]))|不妨|别忘|务必"
    r"|请(?:勿|提前|以|自|携|带|先|查|确|留)|^请"
    r"|值得|我(?:认为|觉得|已|可以)|个人(?:认为|觉得)|可以考虑|[很更较最常]适合|不错|[很真常]美|^以下是|如下。$",
    re.IGNORECASE,
)
_SOFT = re.compile(
    r"\b(?:may|might|can|should|probably|likely|usually|enough|easy|easier|handy|helps?|saves?|best"
    r"|better|good|great|lovely|beautiful|spectacular|stunning|comfortable|convenient|overall)\b"
    r"|可以|可能|应该|需要|要|多带|尽量|适合|方便|舒适|比较|较|总之|总的来说|优美|壮观"
)
_QUOTED = re.compile(r'(?<= )["“][^"“”]*["”]|《[^《》]*》')


def may_be_opinion(sentence: str) -> bool:
    """Too weak a sign to skip the check, but enough not to flag a sentence for its wording."""
    # Later capitals are kept, since May and the Great Wall are no opinions.
    return bool(_SOFT.search(sentence[:1].lower() + sentence[1:]))


def tone_of(sentence: str) -> Tone:
    sentence = _QUOTED.sub("_", sentence)  # a title may ask or advise; the sentence does not
    if _TALK.search(sentence):
        return "talk"
    return "advice" if _ADVICE.search(sentence) else "fact"
