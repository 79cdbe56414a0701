"""A tire rig's measurements: reading them, and finding their set points and sweeps."""
