"""Tables and study files, as people save them."""
