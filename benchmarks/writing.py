"""Have documents, reports and small talk written, on the web of benchmarks.everyday.

The model is named by OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL. Each text is saved to be
read: the figures cannot tell whether it is any good, or has a seam.
"""

import argparse
import os
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from agent.records.length import count_words
from benchmarks.everyday.proxy import CountingProxy
from benchmarks.everyday.systems import accounts
from benchmarks.everyday.web import EverydayWeb
from plainplan import Account, Ask
from tests.support.offline import keep_to_loopback

RESULTS = Path(__file__).with_name("results") / "writing"
SHORT_REPLY = 1000  # tokens
PROPOSAL = (
    "Write a six-page proposal to our housing co-operative's board for a shared tool library in "
    "the unused bicycle cellar: 84 flats, a start-up budget of £3,200, run by volunteers. Save it "
    "as proposal.docx.",
    "Make the second paragraph warmer.",
    "Add one sentence to the part on risks, saying that power tools are lent only to adults.",
)
REPORT = (
    "We are moving to Ostlebury with a dog. Write us a report of about 2,500 words on parking "
    "permits, allotments and halls for hire there, Pellam vets, Brindle Leisure and Highcombe "
    "Lido.",
)
CHINESE_REPORT = (
    "我父母要去岚溪住一个月。请写一份约2500字的报告，介绍市体育中心的游泳馆、订场和培训班，"
    "以及雾隐岭的门票、索道和游览线路。",
)
# Each job's messages, its depth, and the most tokens that its model writes in one reply.
JOBS = {
    "proposal": (PROPOSAL, "quick", 0),
    "proposal-short-replies": (PROPOSAL[:1], "quick", SHORT_REPLY),
    "report": (REPORT, "deep", 0),
    "report-short-replies": (REPORT, "deep", SHORT_REPLY),
    "chinese": (CHINESE_REPORT, "deep", 0),
    "chinese-short-replies": (CHINESE_REPORT, "deep", SHORT_REPLY),
    "thanks": (("Thanks!",), "quick", 0),
    "translation": (("Translate this into German: The key is under the blue pot.",), "quick", 0),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--out", type=Path, default=RESULTS, metavar="DIR", help="for the texts")
    options = parser.parse_args()
    base_url = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
    key, model = os.environ.get("OPENAI_API_KEY") or "none", os.environ.get("OPENAI_MODEL")
    if not model:
        parser.error("set OPENAI_MODEL, with OPENAI_BASE_URL and OPENAI_API_KEY as needed")
    hosts = (urlsplit(address).hostname for address in [base_url, *getproxies().values()])
    keep_to_loopback(*filter(None, hosts))
    options.out.mkdir(parents=True, exist_ok=True)

    def measure(name: str) -> None:
        with CountingProxy(base_url, key, JOBS[name][2]) as proxy:
            _converse(name, account_on, proxy, options.out)

    print("| Message | Status | Words | Sections | Calls | Characters sent | Tokens back |")
    print("| --- " * 7 + "|", flush=True)
    with (
        EverydayWeb() as web,
        accounts(web, model, options.out.absolute()) as account_on,
        ThreadPool(len(options.only)) as pool,
    ):
        pool.map(measure, options.only, chunksize=1)


def _converse(
    name: str, account_on: Callable[[str], Account], proxy: CountingProxy, folder: Path
) -> None:
    (messages, depth, _), account, conversation = JOBS[name], account_on(proxy.base_url), None
    for number, message in enumerate(messages, 1):
        proxy.calls.clear()
        run = account.wait(account.start(Ask(message, conversation_id=conversation, depth=depth)))
        conversation = run.conversation_id
        (folder / f"{name}-{number}.md").write_text(run.answer, "utf-8")
        for file in run.files:
            saved = account.workspace(conversation).read(file.name)
            (folder / f"{name}-{number}-{Path(file.name).name}").write_bytes(saved)
        written = sum(section.status == "done" for section in run.sections)
        figures = (
            f"{name} {number}",
            run.status,
            count_words(run.result.text) if run.result else 0,
            f"{written} of {len(run.sections)}",
            len(proxy.calls),
            sum(call.characters for call in proxy.calls),
            run.usage.output_tokens,
        )
        print(f"| {' | '.join(map(str, figures))} |", flush=True)


if __name__ == "__main__":
    main()
