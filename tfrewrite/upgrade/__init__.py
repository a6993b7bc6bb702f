"""What all upgrades share. Knows no provider."""
