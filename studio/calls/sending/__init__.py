"""A request gets its reply: connections, redirects, logins, retries, pacing and the cache."""
