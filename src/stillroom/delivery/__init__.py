"""What agents and people read: instruction files, skills, the wiki, their audit, and the report."""
