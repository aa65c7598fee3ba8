"""The routes of dataset monitoring, and the query parameters of their lists."""
