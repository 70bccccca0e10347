# Targets that make packages.
