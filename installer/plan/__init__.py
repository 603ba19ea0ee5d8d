"""Plans: what a command would change, as values. Nothing here writes."""
