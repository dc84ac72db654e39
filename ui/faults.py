"""No traceback reaches a visitor: Community Cloud would show one whatever the configuration."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from language.phrase import PlainError
from ui.strings import t
from ui.text import said

log = logging.getLogger(__name__)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except PlainError as error:
        st.error(said(error.phrase))
    except Exception as error:
        log.exception("page broke")
        st.error(t("page_broke", kind=type(error).__name__))
