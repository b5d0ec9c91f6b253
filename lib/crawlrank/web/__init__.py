"""The service: pages and a JSON API, which know a corpus only through `backend.Backend`."""
