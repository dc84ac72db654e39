from ui.check import show_check
from ui.page import show_page

show_page("mode_check", show_check)
