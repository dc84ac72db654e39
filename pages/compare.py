from ui.compare import show_compare
from ui.page import show_page

show_page("compare", show_compare, wide=True)
