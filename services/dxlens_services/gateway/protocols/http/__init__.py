"""The /v1 routes and their OpenAPI description."""
