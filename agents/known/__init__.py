"""One module for each agent."""
