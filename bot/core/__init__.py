"""The types and settings that all of the bot shares."""
