"""The chat page, and Streamlit's entry point."""

from ui.chat.conversation import show_chat
from ui.page import show_page

show_page("chat", show_chat)
