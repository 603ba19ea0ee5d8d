"""What the state folder remembers: receipts, the origins of files, and backups."""
