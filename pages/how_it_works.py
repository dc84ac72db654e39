import streamlit as st

from ui.page import show_page
from ui.run.graph import FILLS, digraph
from ui.strings import t
from ui.visit import Visit

DIAGRAMS = {
    "plan-execute": [
        ("plan", "steps"),
        ("steps", "revise"),
        ("revise", "steps"),
        ("revise", "answer"),
    ],
    "plan-solve": [("plan", "think"), ("think", "act"), ("act", "think"), ("act", "answer")],
    "react": [("think", "act"), ("act", "think"), ("think", "answer")],
}


def body(_: Visit) -> None:
    st.title(t("how_it_works"), anchor=False)
    st.write(t("how_intro"))
    for mode, edges in DIAGRAMS.items():
        with st.container(border=True):
            st.subheader(f"{t(f'mode_{mode}')} :gray[:small[{mode}]]", anchor=False)
            st.write(t(f"how_{mode}"))
            names = dict.fromkeys(name for edge in edges for name in edge)
            nodes = {
                n: (t(f"node_{n}"), FILLS["done" if n == "answer" else "pending"]) for n in names
            }
            st.graphviz_chart(digraph(nodes, edges), alt=t(f"mode_{mode}_line"))
            st.write(t(f"how_{mode}_suits"))
    for topic in ("how_marks", "how_control"):
        st.subheader(t(f"{topic}_heading"), anchor=False)
        st.write(t(topic))


show_page("how_it_works", body)
