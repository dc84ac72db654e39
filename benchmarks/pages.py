"""How well saved pages are read: python -m benchmarks.pages [--data DIR]

A labelled snippet counts as present if it occurs in the text, white space aside. A page decodes
if our text of it equals its bytes read in the encoding that the labels give.
"""

import json
import time
from functools import partial

import trafilatura

from benchmarks.data import dataset, parser
from language.decoding import decode_text
from tools.contract import ToolError
from tools.web.extraction import Download, extract


def ours(download, regions=3):
    try:
        return "".join(extract(download).regions[:regions])
    except ToolError as error:
        print(f"unreadable: {error}")
        return ""


def alone(download):
    return trafilatura.extract(download.body) or ""


def alone_without_comments(download):
    return trafilatura.extract(download.body, include_comments=False) or ""


def holds(text, snippet):
    return "".join(snippet.split()) in "".join(text.split())


def share(outcomes):
    return f"{sum(outcomes)}/{len(outcomes)}"


def decodes(download, encoding):
    return decode_text(download.body) == download.body.decode(encoding, "replace").removeprefix(
        "\ufeff"
    )


def main():
    folder = dataset(parser(__doc__).parse_args().data, "pages")
    if folder is None:
        return
    labels = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    downloads = [
        Download(
            page["url"] or "https://example.org/", (folder / page["file"]).read_bytes(), "html"
        )
        for page in labels
    ]
    readers = {
        "trafilatura alone": alone,
        "trafilatura, no comments": alone_without_comments,
        "Plainplan, whole page": ours,
        "Plainplan, main text": partial(ours, regions=1),
    }
    print(f"{'':26}{'rightly kept':>14}{'rightly left out':>18}{'ms a page':>11}")
    for name, read in readers.items():
        read(downloads[0])  # the first call loads word lists
        started = time.process_time()
        texts = [read(download) for download in downloads]
        milliseconds = (time.process_time() - started) * 1000 / len(texts)
        pages = list(zip(texts, labels, strict=True))
        kept = [holds(text, s) for text, page in pages for s in page["must_contain"]]
        left = [not holds(text, s) for text, page in pages for s in page["must_not_contain"] or ()]
        print(f"{name:26}{share(kept):>14}{share(left):>18}{milliseconds:>11.0f}")
    right = [decodes(d, page["encoding"]) for d, page in zip(downloads, labels, strict=True)]
    print(f"Pages that decode: {share(right)}")


if __name__ == "__main__":
    main()
