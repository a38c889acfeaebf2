"""Pages and output feeds."""
