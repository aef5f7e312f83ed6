"""Read a workspace into frozen, validated pictures of its problems."""
