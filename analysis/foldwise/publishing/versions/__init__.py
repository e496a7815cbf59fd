"""Released versions: how they are stored, and what differs between them."""
