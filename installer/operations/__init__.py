"""What the library offers. Each operation puts the rooms below it together."""
