"""Every analysis through Python, the command line and HTTP, at several sizes."""
