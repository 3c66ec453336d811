"""The staff's work, apart from its pages: accounts, changes and their log, donations, suggestions and health."""
