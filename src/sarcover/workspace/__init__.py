"""Users, the catalogue, stored files and jobs: all that the web application does, short of HTTP."""
