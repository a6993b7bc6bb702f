"""The public API, as views that stay the same when the tree and the engine change."""
