"""State and plan files. They hold secrets, so no message and no `repr` shows a value from them."""
