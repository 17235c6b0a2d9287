"""The search: its engines, objectives and passes, the signatures that it gives, and their baselines."""
