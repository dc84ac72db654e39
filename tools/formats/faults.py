"""Why a file cannot be read. `read_sections` puts the file's name in front."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from language.phrase import Phrase
from tools.contract import ToolError

EMPTY = Phrase(
    en="This file has no text in it. Check that it is the right one.",
    zh="这个文件里没有文字。请确认是否选对了文件。",
)
DAMAGED = Phrase(
    en="This file is damaged, or is not what its name says. Save it again or try another copy.",
    zh="这个文件已损坏，或实际格式与扩展名不符。请重新保存，或换一份再试。",
)
OUR_FAULT = Phrase(
    en="Plainplan failed while reading this file, which may well be sound. Try it in another "
    "format, and report this fault: {fault}.",
    zh="Plainplan 读取这个文件时出了故障，文件本身很可能没有问题。"
    "请换一种格式再试，并反馈这个故障：{fault}。",
)
LOCKED = Phrase(
    en="This file is locked with a password. Use a copy without one.",
    zh="这个文件设有密码。请换一份没有密码的版本。",
)
OLD_OFFICE = Phrase(
    en="This file is in an older Office format. Save it as .docx or .pptx and try again.",
    zh="这个文件是旧版 Office 格式。请另存为 .docx 或 .pptx 后重试。",
)
UNSUPPORTED = Phrase(
    en="This kind of file cannot be read. Use text, a sheet, a document, "
    "slides, a PDF, or a JPEG or PNG picture.",
    zh="无法读取这种文件。请使用文本、表格、文档、幻灯片、PDF，或 JPEG、PNG 图片。",
)
UNPACKS_TOO_LARGE = Phrase(
    en="This file unpacks to more than the limit of {limit}. Use a smaller part of it.",
    zh="这个文件展开后超过了 {limit} 的上限。请只使用其中的一部分。",
)
TOO_MANY_CELLS = Phrase(
    en="This sheet spreads over more than {limit:,} cells. Delete far-off cells, or split it.",
    zh="这个表格的范围超过了 {limit:,} 个单元格。请删除远处的零散单元格，或把它拆开。",
)
NOT_CSV = Phrase(
    en="A quotation mark in this file is not closed where it should be, so its rows cannot be "
    "told apart. Open it in a spreadsheet and save it again.",
    zh="这个文件里有引号没有正确闭合，无法分清各行。请用表格软件打开后重新保存。",
)
NEEDS_OCR = Phrase(
    en="To read scans and photos, choose a model that can see, or add the extra “ocr”: run "
    '`python start.py install-ocr`, or `pip install "plainplan[ocr]"`.',
    zh="要读取扫描件和照片，请选用能看图的模型，或加装“ocr”组件："
    '运行 `python start.py install-ocr`，或 `pip install "plainplan[ocr]"`。',
)
NO_PRINT = Phrase(
    en="No text was found in this picture. To ask what it shows, choose a model that can see.",
    zh="这张图片里没有找到文字。如果想问图片的内容，请选用能看图的模型。",
)
MOST_SCANNED_PAGES = 50  # each takes some seconds
TOO_MANY_SCANS = Phrase(
    en=f"Only {MOST_SCANNED_PAGES} scanned pages of one file are read. Split the file.",
    zh=f"一个文件最多读取 {MOST_SCANNED_PAGES} 页扫描件。请把文件拆开。",
)
NOT_A_FILE = Phrase(
    en="It is an Outlook item or a link. Open it in Outlook, save it, and attach it by itself.",
    zh="这是 Outlook 项目或链接。请在 Outlook 中打开并另存，再单独上传。",
)


@contextmanager
def opening() -> Iterator[None]:
    """Wrap only a library's parsing of the file's bytes: nothing else shows that it is damaged."""
    try:
        yield
    except (ToolError, MemoryError, ImportError):
        raise
    except Exception as error:  # libraries meet a broken file with almost any built-in error
        raise ToolError(DAMAGED) from error


@contextmanager
def reading() -> Iterator[None]:
    """Report an error that nothing has explained as our own, by its kind and place."""
    try:
        yield
    except ToolError:
        raise
    except Exception as error:  # one file must not sink the search or the mail that holds it
        frame = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"{type(error).__name__}, {Path(frame.filename).name}:{frame.lineno}"
        raise ToolError(OUR_FAULT.fill(fault=fault)) from error


def size_in_words(size: int) -> str:
    for unit, scale in (("MB", 1_000_000), ("KB", 1_000)):
        if size >= scale:
            return f"{round(size / scale, 1):g} {unit}"
    return f"{size} B"
