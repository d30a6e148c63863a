"""The values and pure rules that every layer shares: identity, names, statements, scopes, times and inputs."""
