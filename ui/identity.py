"""Who is looking: the owner, someone signed in, or a browser holding a random token."""

import hashlib
import hmac
import re
import time
from urllib.parse import urlsplit

import streamlit as st

from agent.storage.retention import OWNER
from ui.browser import run_script
from ui.host import Host
from ui.strings import t

WRONG_PASSWORD_SECONDS = 1


def identify(host: Host) -> str | None:
    """None while the page is still finding out, or is showing a way in."""
    if host.for_owner:
        return OWNER if _is_addressed_as_local() else None
    owner = _signed_in() if uses_login() else _browser()
    return owner if owner and _gave_password(host, owner) else None


def uses_login() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def _is_addressed_as_local() -> bool:
    """A web page that points its own name at 127.0.0.1 must not become the owner."""
    name = urlsplit(f"//{st.context.headers.get('Host', 'localhost')}").hostname
    if not (local := name in ("localhost", "127.0.0.1", "::1")):
        st.error(t("owner_local_only"))
    return local


def _signed_in() -> str | None:
    if st.user.is_logged_in:
        return _hashed(f"login {st.user.get('iss')} {st.user['sub']}")
    st.title("Plainplan", anchor=False)
    st.button(t("sign_in"), on_click=st.login, type="primary")
    return None


def _browser() -> str | None:
    if "visitor" not in st.session_state:
        token = run_script("token")
        if not (isinstance(token, str) and re.fullmatch(r"[0-9a-f]{64}", token)):
            return None
        st.session_state.visitor = _hashed(f"browser {token}")
        st.rerun()
    return str(st.session_state.visitor)


def is_admitted(host: Host, owner: str) -> bool:
    """Whether this person has given the password as it is now, or needs none."""
    password = host.engine.settings.password
    return (
        host.for_owner or not password or host.remembered(owner).password_hash == _hashed(password)
    )


def _gave_password(host: Host, owner: str) -> bool:
    if is_admitted(host, owner):
        return True
    password, remembered = host.engine.settings.password, host.remembered(owner)
    st.title("Plainplan", anchor=False)
    with st.form("password"):
        typed = st.text_input(t("password"), type="password")
        if st.form_submit_button(t("enter"), type="primary"):
            if hmac.compare_digest(_hashed(typed.strip()), _hashed(password)):
                remembered.password_hash = _hashed(password)
                st.rerun()
            time.sleep(WRONG_PASSWORD_SECONDS)
            st.error(t("wrong_password"))
    return False


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
