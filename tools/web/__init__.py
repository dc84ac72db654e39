"""Reading pages from the open web, safely."""
