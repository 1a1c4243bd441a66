"""Finding homes, projects and volumes, and the agents' files in them."""
