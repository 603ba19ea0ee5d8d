"""The rules, and how a tool call is held against them."""
