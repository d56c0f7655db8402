"""What agents did to files: changes, versions and blame."""
