"""What must hold of the document that is published."""
