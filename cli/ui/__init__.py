"""What the commands share: options, output and prompts."""
