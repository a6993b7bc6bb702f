"""The evaluator. `following` answers for one module, and `every_use` for all of a module's uses."""
