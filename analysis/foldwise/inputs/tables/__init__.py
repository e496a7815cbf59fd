"""Tables as people save them."""

from foldwise.inputs.tables.table import Table, frame_table, read_table

__all__ = ["Table", "frame_table", "read_table"]
