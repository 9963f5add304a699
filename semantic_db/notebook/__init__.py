"""Semantic DB in IPython and Jupyter. Only `%load_ext semantic_db` imports this."""
