"""The bot as a running service."""
