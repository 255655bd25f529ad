"""One module of request handlers for each area of the API."""
