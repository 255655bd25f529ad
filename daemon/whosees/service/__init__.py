"""The service layer: the route table, one handler for each route, and the job runner."""
