"""Knowledge in a browser: served, or published as one page. Only serving needs the `web` extra."""
