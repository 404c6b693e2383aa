"""Statistics on plain numbers. `status` uses this package, so numpy is imported only on use."""
