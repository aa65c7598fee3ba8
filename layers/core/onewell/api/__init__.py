"""The HTTP routes, served by API Gateway and by `onewell serve`."""
