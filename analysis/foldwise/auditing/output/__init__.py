"""An audit as people read it: in a terminal, a notebook or a post."""
