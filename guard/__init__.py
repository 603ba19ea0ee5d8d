"""The built-in hook: `handle` turns a request into a response, and `hook` is the process around it."""
