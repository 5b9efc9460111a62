"""Prints the API's description, from which the application's types are generated."""

import json
import sys

from sarcover.web.app import create_api

if __name__ == "__main__":
    json.dump(create_api().openapi(), sys.stdout, indent=1)
