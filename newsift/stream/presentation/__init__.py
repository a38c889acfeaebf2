"""The news as a person sees it, on pages and in messages alike: headlines, story cards and digests."""
