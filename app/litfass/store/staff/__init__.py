"""The staff's own folder in a store: accounts, the secret and donations. Only the store's owner can read it."""
