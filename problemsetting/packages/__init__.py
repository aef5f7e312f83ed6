"""Packages for other systems. The modules here are what export/ and importing/ share."""
