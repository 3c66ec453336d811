"""What each page shows, worked out from the request's view, so that its template only formats."""
