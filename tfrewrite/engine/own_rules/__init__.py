"""Users' own rules: loads them, and keeps their faults from the other rules."""
