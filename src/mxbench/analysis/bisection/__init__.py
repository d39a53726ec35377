"""The search for the builds that brought a change. It measures nothing itself."""
