from ui.history import show_history
from ui.page import show_page

show_page("history", show_history)
