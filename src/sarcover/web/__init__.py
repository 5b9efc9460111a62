"""The HTTP API and the application's page: they parse, authorise and present, and leave the work to `workspace`."""
