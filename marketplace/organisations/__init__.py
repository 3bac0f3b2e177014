"""People who share a wallet, installs and private teams."""
