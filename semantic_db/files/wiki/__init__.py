"""MediaWiki's XML exports, such as the dumps of Wikipedia."""
