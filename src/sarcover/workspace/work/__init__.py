"""What jobs do, each in a process of its own. They call the same tasks as the command line."""
