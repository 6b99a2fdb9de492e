"""The pure functions that workers run. They import the engine, so the daemon itself only names them."""
