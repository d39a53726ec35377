"""The site that `asv publish` builds: static pages from `assets/`, and data for them."""
