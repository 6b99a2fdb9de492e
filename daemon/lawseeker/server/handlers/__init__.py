"""One coroutine for each operation of the protocol, named for it, beside the type of its arguments."""
