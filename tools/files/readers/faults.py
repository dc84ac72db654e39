"""Why a file cannot be read. `read_sections` puts the file's name in front."""

from language.phrase import Phrase

EMPTY = Phrase(
    en="This file has no text in it. Check that it is the right one.",
    zh="这个文件里没有文字。请确认是否选对了文件。",
)
DAMAGED = Phrase(
    en="This file is damaged, or is not what its name says. Save it again or try another copy.",
    zh="这个文件已损坏，或实际格式与扩展名不符。请重新保存，或换一份再试。",
)
LOCKED = Phrase(
    en="This file is locked with a password. Use a copy without one.",
    zh="这个文件设有密码。请换一份没有密码的版本。",
)
OLD_OFFICE = Phrase(
    en="This file is in an older Office format. Save it as .docx or .xlsx and try again.",
    zh="这个文件是旧版 Office 格式。请另存为 .docx 或 .xlsx 后重试。",
)
UNSUPPORTED = Phrase(
    en="This kind of file cannot be read. Use text, CSV, Excel, Word, PDF or HTML.",
    zh="无法读取这种文件。请使用文本、CSV、Excel、Word、PDF 或 HTML 文件。",
)
UNPACKS_TOO_LARGE = Phrase(
    en="This file unpacks to more than the limit of {limit}. Use a smaller part of it.",
    zh="这个文件展开后超过了 {limit} 的上限。请只使用其中的一部分。",
)
