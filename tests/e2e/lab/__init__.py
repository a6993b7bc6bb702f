"""The world that a scenario runs in: real programs, a real API server, and mocked clouds."""
