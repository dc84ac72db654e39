"""What a file's suffix says about it."""


def _suffixes(words: str) -> frozenset[str]:
    return frozenset(f".{word}" for word in words.split())


# .xls is here for the exports that go by that name and are really tab-separated text.
DELIMITED = _suffixes("csv tsv xls")
HTML = _suffixes("html htm xhtml")
SHEETS = DELIMITED | _suffixes("xlsx xlsm ods")
PICTURES = _suffixes("png jpg jpeg webp bmp tif tiff")
NEVER_TEXT = _suffixes("pdf docx xlsx xlsm pptx odt ods")
OLD_OFFICE = _suffixes("doc xls ppt wps et")
UNREADABLE = _suffixes(
    "gif ico heic psd mp3 wav m4a flac ogg mp4 mov avi mkv webm "
    "zip gz tgz bz2 xz 7z rar tar jar dmg iso exe dll so pyc class wasm sqlite ttf otf woff woff2 "
    "odp epub pages numbers xlsb"
)
BINARY = NEVER_TEXT | OLD_OFFICE | UNREADABLE | PICTURES | {".rtf"}
DOCUMENTS = _suffixes("docx pdf md txt")  # what a model writes into these is prose, in Markdown
CODE = _suffixes(
    "js mjs cjs jsx ts mts cts tsx vue svelte py ipynb rb php pl lua r jl go rs java kt scala "
    "swift dart c h cc cpp hpp cs m ex exs hs zig sh bash zsh ps1 bat cmd vbs sql"
)
